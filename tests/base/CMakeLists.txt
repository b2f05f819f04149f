# Unit tests of evidence/base.
find_package(Iconv REQUIRED QUIET)
assay_unit_test(base_test SOURCES base64_test.cpp encoding_test.cpp files_test.cpp json_test.cpp text_test.cpp
                                  units_test.cpp
                LINKS Iconv::Iconv assay_base)
