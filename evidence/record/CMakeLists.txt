assay_part(record
  SOURCES record_json.cpp store.cpp
  LINKS assay_observation)
