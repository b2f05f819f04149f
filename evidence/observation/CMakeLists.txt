assay_part(observation HOT
  SOURCES calls_file.cpp raw_files.cpp
  LINKS assay_json)
