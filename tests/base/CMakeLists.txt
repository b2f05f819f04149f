find_package(Iconv REQUIRED QUIET)
assay_unit_test(base_test SOURCES files_test.cpp text_test.cpp units_test.cpp LINKS Iconv::Iconv assay_base)
