cmake_minimum_required(VERSION 3.22)
project(Ledger LANGUAGES CXX)
enable_testing()
set(CMAKE_CXX_STANDARD 17)

find_package(Assay 0.2 REQUIRED)
find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

add_library(digest digest.cpp)

add_executable(ledger ledger.cpp)
target_link_libraries(ledger PRIVATE digest Assay::causal Assay::heap Assay::timeline Threads::Threads)
assay_add_workload(NAME ledger COMMAND ledger {scratch} PROFILE cpu heap causal BUDGET "median<1m" "zone:post<1m"
                   INPUTS digest.hpp ENVIRONMENT LEDGER_MODE=plain SECRET_ENVIRONMENT LEDGER_TOKEN ISSUE 7
                   DESCRIPTION "Posts entries on two threads" TIMEOUT 5m WARMUPS 1 SEED 1 LABELS released)

add_executable(digest_bench digest_bench.cpp)
target_link_libraries(digest_bench PRIVATE digest benchmark::benchmark)
assay_add_benchmarks(digest_bench FILTER "^digest" MAX_SLOWDOWN 2% HARNESS digest_bench.cpp ON_INCONCLUSIVE SKIP
                     LAYOUTS matched EXPLAIN_TIME 2s)

add_executable(digest_calls digest_calls.cpp)
target_link_libraries(digest_calls PRIVATE digest)
assay_add_callables(digest_calls METRIC cpu_time PAIRING auto ON_INCONCLUSIVE SKIP)

assay_add_workload(NAME words SHELL STDIN digest.hpp EXIT_CODES 0 3 OUTPUTS {scratch}/count ONLY_AFFECTED
                   PROFILE none ON_INCONCLUSIVE SKIP COMMAND "wc -w > {scratch}/count && exit 3")

add_test(NAME starts COMMAND true)
assay_add_tests(REGEX "^starts$" NAME checks PROFILE none ON_INCONCLUSIVE SKIP)
