# One workload of each kind, registered as a user's project would register them. `ctest -L perf` runs them.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Leaving out the examples, which need Google Benchmark (libbenchmark-dev)")
  return()
endif()

# Distributions strip their shared libraries. The archives still name internal functions, so profiles do too.
find_library(ASSAY_EXAMPLE_ZLIB NAMES libz.a z REQUIRED)
find_library(ASSAY_EXAMPLE_CRYPTO NAMES libcrypto.a crypto REQUIRED)
mark_as_advanced(ASSAY_EXAMPLE_ZLIB ASSAY_EXAMPLE_CRYPTO)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
set(document "${Assay_SOURCE_DIR}/schemas/evidence-1.schema.json")

# Any command. The program knows nothing of Assay. CONCURRENT lets the profiler's overhead be paired finely.
add_executable(zlib_levels zlib_levels.cpp)
target_include_directories(zlib_levels PRIVATE ${ZLIB_INCLUDE_DIRS})
target_link_libraries(zlib_levels PRIVATE "${ASSAY_EXAMPLE_ZLIB}")
assay_add_workload(NAME zlib_levels COMMAND zlib_levels "${document}" INPUTS "${document}" CONCURRENT
                   DESCRIPTION "Compresses a JSON schema at each of zlib's nine levels, and restores it")

# A Google Benchmark target, with its source unchanged.
add_executable(json_bench json_bench.cpp)
target_link_libraries(json_bench PRIVATE benchmark::benchmark nlohmann_json::nlohmann_json)
assay_add_benchmarks(json_bench DESCRIPTION "Parses an array of orders with nlohmann/json")

# Callables, timed call by call, with each result checked.
add_executable(hash_perf hash_perf.cpp)
target_include_directories(hash_perf PRIVATE "${OPENSSL_INCLUDE_DIR}")
target_link_libraries(hash_perf PRIVATE "${ASSAY_EXAMPLE_CRYPTO}" Threads::Threads ${CMAKE_DL_LIBS})
assay_add_callables(hash_perf BUDGET "median<1ms" DESCRIPTION "Hashes 1 KiB with OpenSSL's SHA-256")

# For `assay rank`. The manual's picture of a sweep shows it.
add_executable(sort_bench EXCLUDE_FROM_ALL sort_bench.cpp)
target_link_libraries(sort_bench PRIVATE benchmark::benchmark)

add_custom_target(examples DEPENDS zlib_levels json_bench hash_perf)
