# Assay measures on Linux only. On any other system this file defines its functions and targets in its place, so that
# a portable project configures and builds unchanged. On Linux it defines nothing, which those who include it tell by
# the function _assay_define_stand_ins.
include_guard(GLOBAL)
if("${CMAKE_HOST_SYSTEM_NAME}" MATCHES "^Linux$" AND "${CMAKE_SYSTEM_NAME}" MATCHES "^(Linux)?$")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

function(assay_add_workload)
endfunction()

function(assay_add_benchmarks)
endfunction()

function(assay_add_tests)
endfunction()

# Its program still needs the header and a main.
function(assay_add_callables program)
  get_target_property(target "${program}" NAME)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Assay::callables)
endfunction()

# Assay::<name> gets a library of these sources, which is built only if something links it.
function(_assay_add_stand_in_library name headers)
  add_library(assay_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  target_compile_features(assay_${name} PRIVATE cxx_std_20)
  target_include_directories(assay_${name} PRIVATE "${headers}")
  # The project's checks and warnings are meant for its own code.
  target_compile_options(assay_${name} PRIVATE "$<IF:$<BOOL:${MSVC}>,/w;/EHsc,-w;-fexceptions>")
  set_target_properties(assay_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF CXX_CLANG_TIDY ""
                                                 CXX_CPPCHECK "" CXX_CPPLINT "" CXX_INCLUDE_WHAT_YOU_USE "")
  set_property(TARGET Assay::${name} PROPERTY INTERFACE_LINK_LIBRARIES assay_${name})
endfunction()

function(_assay_define_stand_ins)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  if(EXISTS "${here}/stand_ins")
    set(sources "${here}/stand_ins")
    set(shared_sources "${sources}")
    get_filename_component(headers "${here}/../../../include" ABSOLUTE)
  else()
    get_filename_component(guest "${here}/../harness/guest" ABSOLUTE)
    set(sources "${guest}/stand_ins")
    set(shared_sources "${guest}/timeline")
    set(headers "${guest}/include")
  endif()

  add_executable(Assay::assay IMPORTED GLOBAL)
  set_property(TARGET Assay::assay PROPERTY IMPORTED_LOCATION "${here}/assay-runs-on-linux-only")
  # Imported, so that a project may export a library that links them.
  foreach(name IN ITEMS callables causal gbench_hooks heap probe timeline)
    add_library(Assay::${name} INTERFACE IMPORTED GLOBAL)
  endforeach()
  set_target_properties(Assay::callables Assay::causal Assay::heap Assay::timeline PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${headers}" INTERFACE_COMPILE_FEATURES cxx_std_17)
  if(CMAKE_CXX_COMPILER_LOADED)
    _assay_add_stand_in_library(callables "${headers}" "${sources}/callables.cpp" "${sources}/callables_main.cpp")
    _assay_add_stand_in_library(timeline "${headers}" "${sources}/timeline.cpp" "${shared_sources}/index_pattern.cpp"
                                "${shared_sources}/sample.cpp")
    set_target_properties(assay_timeline PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()

# One part of a project may find an installed Assay, and another embed a copy.
if(NOT TARGET Assay::assay)
  message(STATUS "Assay measures on Linux only, so this build registers no workloads")
  _assay_define_stand_ins()
endif()

cmake_policy(POP)
