assay_part(observation
  SOURCES calls_file.cpp raw_files.cpp
  LINKS assay_json)
