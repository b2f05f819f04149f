# Work whose operations are counted exactly, for bench/rank/exponents.py.
assay_require(benchmark libbenchmark-dev CONFIG)

add_executable(growth_command command.cpp)
add_executable(growth_benchmarks benchmarks.cpp)
target_link_libraries(growth_benchmarks PRIVATE benchmark::benchmark)
foreach(target growth_command growth_benchmarks)
  assay_own_code(${target})
  target_compile_options(${target} PRIVATE -O2)
endforeach()
