# The workload on which the runner's own cost is measured.
add_executable(runner_calls calls.cpp)
assay_own_code(runner_calls)
target_compile_options(runner_calls PRIVATE -O2)
target_link_libraries(runner_calls PRIVATE Assay::callables)
