add_executable(causal_load causal_load.cpp)
assay_own_code(causal_load)
target_compile_options(causal_load PRIVATE -O2 -g)
target_link_libraries(causal_load PRIVATE Assay::causal Threads::Threads)
