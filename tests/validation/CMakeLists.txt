# Shows that each check of `assay validate` can fail.
assay_unit_test(validation_test SOURCES checks_test.cpp findings_test.cpp LINKS assay_validation)
