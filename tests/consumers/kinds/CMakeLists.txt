cmake_minimum_required(VERSION 3.22)
project(Kinds LANGUAGES CXX)
find_package(Assay 0.1 REQUIRED)
find_package(benchmark REQUIRED)
enable_testing()

# Before its target exists, which is allowed.
assay_add_workload(NAME copy COMMAND copier corpus.txt INPUTS corpus.txt ISSUE 17 LABELS io)
add_executable(copier copier.cpp)
target_link_libraries(copier PRIVATE Assay::timeline Assay::probe)

add_executable(bench bench.cpp)
target_link_libraries(bench benchmark::benchmark)
assay_add_benchmarks(bench FILTER "-left_out" CALLS 50)

add_executable(calls calls.cpp)
assay_add_callables(calls FILTER "-wrong")
assay_add_callables(calls NAME broken FILTER "wrong")
assay_add_callables(calls NAME unmatched FILTER "no_such_case")
assay_add_callables(calls NAME malformed FILTER "(")

add_executable(unbuilt EXCLUDE_FROM_ALL calls.cpp)
assay_add_callables(unbuilt)
