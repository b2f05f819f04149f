file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(timeline_rules SOURCES ${sources} LINKS assay_observation assay_stats)
