# Unit tests of finding drift.
assay_unit_test(history_test SOURCES drift_test.cpp LINKS assay_history SIMULATIONS "Drift.Unchanged*")
