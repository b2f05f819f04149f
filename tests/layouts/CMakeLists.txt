# Tests of reading a linker's map and planning addresses.
assay_unit_test(layouts_test SOURCES link_map_test.cpp placement_test.cpp LINKS assay_project_layouts)
