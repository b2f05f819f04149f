# Unit tests of accepting a change: the trailer's text, where it counts, and what it does to a gate.
assay_unit_test(accept_test SOURCES accepting_test.cpp trailer_test.cpp
                LINKS assay_base assay_history assay_project_model assay_record assay_report assay_runner assay_stats
                      assay_workflow)
