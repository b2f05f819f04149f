assay_part(observation HOT
  SOURCES calls_file.cpp observations.cpp raw_files.cpp
  LINKS assay_json)
