assay_part(symbols HOT
  SOURCES debug_info.cpp object_file.cpp function_name.cpp module_symbols.cpp stack_namer.cpp symbol_table.cpp
  LINKS assay_observation assay_process assay_dep::libdw ZLIB::ZLIB)
