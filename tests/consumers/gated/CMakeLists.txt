cmake_minimum_required(VERSION 3.22...3.25)
project(Gated LANGUAGES CXX)
enable_testing()

# Strict, as many projects are. None of this may trouble Assay's own code.
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Werror -Wall -Wextra -Wconversion -Wold-style-cast -Wpedantic)

set(ASSAY_URL "" CACHE STRING "An archive or a git repository to fetch Assay from; if empty, an installed one is used")
set(ASSAY_SHA256 "" CACHE STRING "The checksum, if it is an archive")
include(FetchContent)
if(ASSAY_SHA256)
  FetchContent_Declare(Assay URL "${ASSAY_URL}" URL_HASH SHA256=${ASSAY_SHA256})
  FetchContent_MakeAvailable(Assay)
elseif(ASSAY_URL)
  FetchContent_Declare(Assay GIT_REPOSITORY "${ASSAY_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Assay)
else()
  find_package(Assay 0.1 REQUIRED)
endif()
find_package(benchmark REQUIRED)

add_library(search search.cpp)

# Each gate is on a count, so its verdict is the same however busy the machine is.
add_executable(search_command search_command.cpp)
target_link_libraries(search_command PRIVATE search)
assay_add_workload(NAME command COMMAND search_command METRIC "output:steps ([0-9]+)")

add_executable(search_bench search_bench.cpp)
target_link_libraries(search_bench PRIVATE search benchmark::benchmark)
assay_add_benchmarks(search_bench METRIC counter:steps CALLS 20)

add_executable(search_calls search_calls.cpp)
target_link_libraries(search_calls PRIVATE search)
assay_add_callables(search_calls METRIC allocations CALLS 20)
