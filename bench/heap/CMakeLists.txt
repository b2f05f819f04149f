# The workload on which the heap profiler's cost is measured.
add_executable(heap_load heap_load.cpp)
assay_own_code(heap_load)
target_compile_options(heap_load PRIVATE -O2 -g)
target_link_libraries(heap_load PRIVATE Threads::Threads)
