assay_part(profile HOT
  SOURCES attribution.cpp profile_limitations.cpp profiler_summary.cpp share_interval.cpp weights.cpp
  LINKS assay_observation)
