# The schemas in this folder are generated from the structs' field lists: `cmake --build build -t schemas`.
add_executable(assay_write_schemas write_schemas.cpp)
assay_own_code(assay_write_schemas)
target_compile_options(assay_write_schemas PRIVATE -O0)
target_link_libraries(assay_write_schemas PRIVATE assay_record)
add_custom_target(schemas COMMAND assay_write_schemas "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
add_test(NAME schemas_are_current COMMAND assay_write_schemas "${CMAKE_CURRENT_SOURCE_DIR}" --check)
set_tests_properties(schemas_are_current PROPERTIES LABELS "test;unit")
