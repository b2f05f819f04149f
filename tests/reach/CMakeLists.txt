# Tests of comparing the arms' code, and of tracing what a process reaches.
add_executable(assay_test_traced traced.cpp)
assay_own_code(assay_test_traced)
# LeakSanitizer cannot run under ptrace.
target_compile_options(assay_test_traced PRIVATE -fno-sanitize=all)
target_link_options(assay_test_traced PRIVATE -fno-sanitize=all)
target_link_libraries(assay_test_traced PRIVATE Threads::Threads)

assay_unit_test(reach_test SOURCES code_graph_test.cpp linked_code_test.cpp tracing_test.cpp
                LINKS assay_base assay_os assay_project_changes assay_provenance)
target_compile_definitions(reach_test PRIVATE TRACED="$<TARGET_FILE:assay_test_traced>"
                                              COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(reach_test assay_test_traced)
# Beside `assay`, so that it finds the launcher and the tracer.
set_target_properties(reach_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ASSAY_OUTPUT_ROOT}/test-bin")
