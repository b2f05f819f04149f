assay_part(provenance_rules
  SOURCES differences.cpp flags.cpp limitations.cpp
  LINKS assay_observation)
