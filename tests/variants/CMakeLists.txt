# Tests of ranking the cases of a program and the variants of a build, and of replaying such a ranking.
assay_require(benchmark libbenchmark-dev CONFIG)

add_executable(variants_rivals rivals.cpp)
assay_own_code(variants_rivals)
target_compile_options(variants_rivals PRIVATE -O2)
target_link_libraries(variants_rivals PRIVATE benchmark::benchmark)
set_target_properties(variants_rivals PROPERTIES OUTPUT_NAME rivals
                                                 RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

assay_unit_test(variants_test SOURCES heats_test.cpp reproduction_test.cpp settings_test.cpp shapes_test.cpp
                LINKS assay_base assay_project_arms assay_runner assay_workflow)
