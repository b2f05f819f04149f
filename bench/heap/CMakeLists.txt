# The workloads on which the heap profiler's cost is measured.
foreach(load heap_load mixed_load)
  add_executable(${load} ${load}.cpp)
  assay_own_code(${load})
  target_compile_options(${load} PRIVATE -O2 -g)
  target_link_libraries(${load} PRIVATE Threads::Threads)
endforeach()
