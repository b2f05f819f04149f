assay_unit_test(support_test SOURCES files_test.cpp text_test.cpp units_test.cpp LINKS assay_support)
