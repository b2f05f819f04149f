file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(record
  SOURCES ${sources}
  LINKS assay_causal assay_change assay_heap assay_observation assay_profile assay_provenance_rules assay_replay
        assay_stats assay_timeline_rules)
