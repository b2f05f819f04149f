# The samplers inside a measured process: threads, unwinder and trace file, with cpu/, heap/ and causal/ on top.

# The probe runs inside other people's programs. Whatever the build's own flags, it is optimised, is not
# instrumented, needs nothing but the C library, and never calls the loader lazily from a signal handler.
function(assay_probe_code target)
  assay_own_code(${target})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:assay_wire>)
  target_compile_options(${target} PRIVATE
    -O2 -g -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-plt -fno-lto -fno-sanitize=all -fno-builtin
    -fasynchronous-unwind-tables -U_GLIBCXX_ASSERTIONS -U_GLIBCXX_DEBUG)
  # A sample may fall in the probe, and evidence must not say where Assay was built.
  target_compile_options(${target} PRIVATE "-fdebug-prefix-map=${Assay_SOURCE_DIR}=assay")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()

# A library to preload, lib/assay/lib<target>.so.
function(assay_preloaded_probe target)
  add_library(${target} MODULE ${ARGN})
  assay_probe_code(${target})
  assay_companion(${target})
  target_link_options(${target} PRIVATE -fno-sanitize=all -nodefaultlibs LINKER:-z,now LINKER:-z,defs
                                        LINKER:--as-needed)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} pthread c gcc)
endfunction()

# Assay::<name>, for <assay/<name>.hpp>, which looks the probe up at run time and needs no library of ours.
function(assay_probe_header name target)
  add_library(${target} INTERFACE)
  add_library(Assay::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${Assay_SOURCE_DIR}/harness/guest/include>")
  target_compile_features(${target} INTERFACE cxx_std_17)
  target_link_libraries(${target} INTERFACE ${CMAKE_DL_LIBS})
endfunction()

# For a program that shares definitions with the probe, and none of its code.
add_library(assay_probe_headers INTERFACE)

add_library(assay_probe_core OBJECT
  core/elf_image.cpp core/lifecycle.cpp core/modules.cpp core/stack_table.cpp core/system.cpp core/threads.cpp
  core/timed_part.cpp core/trace.cpp
  unwind/cfi.cpp unwind/eh_frame.cpp unwind/expression.cpp unwind/stack_memory.cpp unwind/steps.cpp
  unwind/unwinder.cpp)
assay_probe_code(assay_probe_core)

add_library(assay_probe_cpu OBJECT
  cpu/cpu_tool.cpp cpu/perf_event.cpp cpu/samples.cpp cpu/switch_watch.cpp cpu/tick_signal.cpp cpu/ticker.cpp
  cpu/wait_watch.cpp cpu/watcher.cpp)
assay_probe_code(assay_probe_cpu)

set(probe_objects $<TARGET_OBJECTS:assay_probe_core> $<TARGET_OBJECTS:assay_probe_cpu>)
assay_preloaded_probe(assay_probe preloaded.cpp tools.cpp ${probe_objects})

# For programs that ignore or refuse a preloaded library: static, set-user-ID and sanitised ones.
add_library(assay_probe_linked STATIC linked.cpp tools.cpp ${probe_objects})
assay_probe_code(assay_probe_linked)
set_target_properties(assay_probe_linked PROPERTIES EXPORT_NAME probe DEBUG_POSTFIX ""
                                                    ARCHIVE_OUTPUT_DIRECTORY "$<1:${Assay_BINARY_DIR}/lib/assay>")
# thrd_create draws glibc's own pthread_create into a static program, where ours takes its name.
target_link_options(assay_probe_linked INTERFACE LINKER:-u,assay_probe_link LINKER:-u,thrd_create
                                                 LINKER:--eh-frame-hdr)
target_link_libraries(assay_probe_linked INTERFACE ${CMAKE_DL_LIBS} pthread)
add_library(Assay::probe ALIAS assay_probe_linked)

add_subdirectory(causal)
add_subdirectory(heap)
add_subdirectory(stopped_clock)
