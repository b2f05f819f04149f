# The workload's side of the protocol: callables, and the hooks in Google Benchmark, Catch2 and nanobench.

# These end up inside users' programs, so they link nothing but the standard library, and are optimised in every
# configuration: their own time is part of what is measured.
function(assay_client name type)
  add_library(assay_${name} ${type} ${ARGN})
  add_library(Assay::${name} ALIAS assay_${name})
  assay_own_code(assay_${name})
  target_compile_options(assay_${name} PRIVATE -O2)
  target_link_libraries(assay_${name} PRIVATE $<BUILD_INTERFACE:assay_wire> ${CMAKE_DL_LIBS})
  set_target_properties(assay_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                 INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

set(turns channel.cpp turn_clock.cpp)

assay_client(callables STATIC ${turns} callables.cpp runner_timer.cpp callables_main.cpp)
target_link_libraries(assay_callables PUBLIC $<BUILD_INTERFACE:assay_public_headers>)
target_compile_features(assay_callables PUBLIC cxx_std_17)
# An archive member of its own, which the linker skips if the program has a main.
set_source_files_properties(callables_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The same hooks twice: linked into registered targets, and preloaded into programs with a shared libbenchmark.
assay_client(gbench_hooks STATIC ${turns} gbench_turns.cpp gbench_wrap.cpp)
file(STRINGS ../wire/gbench_symbols.hpp symbols REGEX "_ZN9benchmark")
list(TRANSFORM symbols REPLACE ".*(_ZN9benchmark[A-Za-z0-9_]*).*" "LINKER:--wrap=\\1")
# The archive comes before libbenchmark on the link line, so its member has to be asked for.
target_link_options(assay_gbench_hooks INTERFACE ${symbols} LINKER:--undefined=assay_gbench_hooks)

assay_client(gbench_preload MODULE ${turns} gbench_turns.cpp gbench_preload.cpp)
target_compile_options(assay_gbench_preload PRIVATE -fno-sanitize=all)
target_link_options(assay_gbench_preload PRIVATE -fno-sanitize=all LINKER:--as-needed)
assay_companion(assay_gbench_preload)

# The hooks in Catch2 and nanobench. A benchmark's exceptions pass through them, and they load no C++ library.
file(GLOB library_hooks CONFIGURE_DEPENDS libraries/*.cpp)
assay_client(library_preload MODULE ${turns} ${library_hooks})
target_compile_options(assay_library_preload PRIVATE -fno-sanitize=all -fno-exceptions -funwind-tables)
target_link_options(assay_library_preload PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:-z,now)
assay_companion(assay_library_preload)

# What `assay` adds when it links matched layouts.
assay_client(heap_offset STATIC heap_offset.cpp)
target_compile_options(assay_heap_offset PRIVATE -fno-sanitize=all)
assay_companion(assay_heap_offset)
assay_companion(assay_gbench_hooks)
