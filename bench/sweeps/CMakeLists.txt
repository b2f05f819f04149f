# Work whose operations are counted exactly, for bench/rank/exponents.py, and a sweep with a change of winner.
assay_require(benchmark libbenchmark-dev CONFIG)

add_executable(growth_command command.cpp)
add_executable(growth_benchmarks benchmarks.cpp)
target_link_libraries(growth_benchmarks PRIVATE benchmark::benchmark)
add_executable(sorts sorts.cpp)
target_link_libraries(sorts PRIVATE benchmark::benchmark)
foreach(target growth_command growth_benchmarks sorts)
  assay_own_code(${target})
  target_compile_options(${target} PRIVATE -O2)
endforeach()
