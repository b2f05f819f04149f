# Unit tests of suites with unaffected cases, from constructed facts: concluding, verifying and chaining.
assay_unit_test(selection_test SOURCES selection_test.cpp LINKS assay_archive assay_history)
