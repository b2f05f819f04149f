# Unit tests of evidence/import.
assay_unit_test(import_test SOURCES catch2_xml_test.cpp LINKS assay_import)
