# The programs that the sampler is tried on: ordinary optimised code without frame pointers, in every build type.
function(assay_sampled_code target)
  assay_own_code(${target})
  target_compile_options(${target} PRIVATE -O2 -g -fomit-frame-pointer -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--enable-new-dtags)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
  set(folder "$<1:${CMAKE_CURRENT_BINARY_DIR}>")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                             BUILD_RPATH "$ORIGIN" POSITION_INDEPENDENT_CODE ON DEBUG_POSTFIX "")
endfunction()

add_library(early SHARED programs/early.cpp)
add_library(first_plugin MODULE programs/plugin.cpp)
target_compile_definitions(first_plugin PRIVATE PLUGIN_FUNCTION=in_plugin_one PLUGIN_FRAME_BYTES=400)
add_library(second_plugin MODULE programs/plugin.cpp)
target_compile_definitions(second_plugin PRIVATE PLUGIN_FUNCTION=in_plugin_two PLUGIN_FRAME_BYTES=900)
add_executable(stacks programs/stacks.cpp)
add_executable(hazards hazards/in_handler.cpp hazards/main.cpp hazards/processes.cpp hazards/signals.cpp)
add_executable(deny_perf programs/deny_perf.cpp)
add_executable(small_linked programs/small.cpp)

foreach(target IN ITEMS early first_plugin second_plugin stacks hazards deny_perf small_linked)
  assay_sampled_code(${target})
endforeach()
foreach(target IN ITEMS stacks hazards)
  target_link_libraries(${target} PRIVATE early)
  add_dependencies(${target} first_plugin second_plugin)
endforeach()
target_link_libraries(small_linked PRIVATE Assay::probe)
target_link_options(small_linked PRIVATE -static)

assay_unit_test(unwinder_test SOURCES unwinder_test.cpp LINKS Assay::probe)
target_compile_options(unwinder_test PRIVATE -O1)
target_link_options(unwinder_test PRIVATE LINKER:-z,lazy)

assay_unit_test(profile_test SOURCES attribution_test.cpp profiler_test.cpp LINKS assay_workflow)
target_compile_definitions(profile_test PRIVATE STACKS_PROGRAM="$<TARGET_FILE:stacks>"
                                                PROBE_LIBRARY="$<TARGET_FILE:assay_probe>")
add_dependencies(profile_test stacks)
