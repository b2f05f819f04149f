# Unit tests of parameters, of the curves along them, and of their plots.
assay_unit_test(sweeps_test SOURCES curves_test.cpp parameters_test.cpp plots_test.cpp LINKS assay_html assay_report assay_sweeps)
