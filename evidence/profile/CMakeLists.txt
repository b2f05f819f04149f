assay_part(profile
  SOURCES attribution.cpp profile_limitations.cpp profiler_summary.cpp share_interval.cpp weights.cpp
  LINKS assay_observation)
