# Tests of launching and timing workloads.
assay_require(benchmark libbenchmark-dev CONFIG)

# The workloads that the end-to-end tests measure. They are optimised in every build type.
function(assay_test_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(runner_${name} ${arg_SOURCES})
  assay_own_code(runner_${name})
  target_compile_options(runner_${name} PRIVATE -O2 -g)
  target_link_libraries(runner_${name} PRIVATE ${arg_LINKS} Threads::Threads)
  set_target_properties(runner_${name} PROPERTIES OUTPUT_NAME ${name}
                                                  RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
endfunction()

assay_test_workload(chore SOURCES programs/chore.cpp)
assay_test_workload(relayed SOURCES programs/relayed.cpp)
assay_test_workload(callables SOURCES programs/callables.cpp LINKS Assay::callables)
assay_test_workload(benchmarks SOURCES programs/benchmarks.cpp LINKS benchmark::benchmark)
assay_test_workload(habits SOURCES programs/habits.cpp LINKS benchmark::benchmark)
assay_test_workload(hooked_benchmarks SOURCES programs/benchmarks.cpp
                    LINKS Assay::gbench_hooks benchmark::benchmark)

# As a user would build it: C++17, with the main() that Assay supplies.
add_executable(runner_plain_callables programs/plain_callables.cpp)
target_link_libraries(runner_plain_callables PRIVATE Assay::callables)
target_compile_options(runner_plain_callables PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                                                      $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
set_target_properties(runner_plain_callables PROPERTIES
  OUTPUT_NAME plain_callables RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>"
  CXX_STANDARD 17 CXX_EXTENSIONS OFF)

assay_unit_test(runner_test SOURCES calls_file_test.cpp instructions_test.cpp launch_test.cpp
                                    output_test.cpp turn_account_test.cpp turn_clock_test.cpp
                LINKS assay_base assay_observation assay_os assay_runner assay_wire)
# Not through Assay::callables, whose main() would take the place of GoogleTest's.
target_sources(runner_test PRIVATE "${Assay_SOURCE_DIR}/harness/guest/client/turn_clock.cpp")
target_link_libraries(runner_test PRIVATE ${CMAKE_DL_LIBS})
