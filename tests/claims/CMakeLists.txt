# Unit tests of claimed gains, of precision, of functions shown line by line, and of their names.
assay_unit_test(claims_test SOURCES annotation_test.cpp claims_test.cpp names_test.cpp source_files_test.cpp
                LINKS assay_provenance assay_record assay_report assay_runner assay_stats
                SIMULATIONS "ClaimRates.*")
