# Tests of heap profiling.
assay_require(benchmark libbenchmark-dev CONFIG)

# Programs whose allocations are known by construction, for tests/e2e/test_heap*.py.
function(assay_heap_fixture name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PLUGIN" "" "SOURCES;FLAGS;LINK")
  if(arg_PLUGIN)
    add_library(${name} MODULE ${arg_SOURCES})
  else()
    add_executable(${name} ${arg_SOURCES})
  endif()
  assay_own_code(${name})
  target_compile_options(${name} PRIVATE -O2 -g -fno-builtin -fno-optimize-sibling-calls -fsized-deallocation
                                         -fno-sanitize=all ${arg_FLAGS})
  target_link_options(${name} PRIVATE -fno-sanitize=all ${arg_LINK})
  target_link_libraries(${name} PRIVATE Assay::heap Threads::Threads)
endfunction()

assay_heap_fixture(heap_scenarios SOURCES scenarios.cpp)
assay_heap_fixture(heap_script SOURCES script.cpp)
assay_heap_fixture(heap_script_unoptimised SOURCES script.cpp FLAGS -O0 -fno-pie LINK -no-pie)
assay_heap_fixture(heap_static SOURCES own_allocator.cpp LINK -static)
assay_heap_fixture(heap_own_malloc SOURCES own_allocator.cpp FLAGS -DOWN_MALLOC)
assay_heap_fixture(heap_own_new SOURCES own_allocator.cpp FLAGS -DOWN_NEW)
assay_heap_fixture(heap_plugin_host SOURCES plugin_host.cpp FLAGS -fno-exceptions LINK LINKER:--as-needed)
assay_heap_fixture(heap_plugin_one PLUGIN SOURCES plugin.cpp FLAGS -DPLUGIN_FUNCTION=plugin_one)
assay_heap_fixture(heap_plugin_two PLUGIN SOURCES plugin.cpp FLAGS -DPLUGIN_FUNCTION=plugin_two)

assay_heap_fixture(heap_callables SOURCES timed.cpp)
assay_heap_fixture(heap_callables_greedy SOURCES timed.cpp FLAGS -DGREEDY)
assay_heap_fixture(heap_gbench SOURCES timed.cpp FLAGS -DWITH_GBENCH)
target_link_libraries(heap_callables PRIVATE Assay::callables)
target_link_libraries(heap_callables_greedy PRIVATE Assay::callables)
target_link_libraries(heap_gbench PRIVATE Assay::gbench_hooks benchmark::benchmark)
