# The functions that register workloads with CTest. docs/cmake.md describes their keywords.
include_guard(GLOBAL)

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

include("${CMAKE_CURRENT_LIST_DIR}/AssayBuildFacts.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AssayKeywords.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AssayRegistration.cmake")

if(PROJECT_NAME AND NOT CMAKE_PROJECT_NAME STREQUAL "Assay")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _assay_guard_empty_suite)
endif()

# assay_add_workload(NAME <name> COMMAND <target or program> <argument>... <keyword>...)
function(assay_add_workload)
  _assay_read_keywords(0 "NAME" "COMMAND")
  if(NOT DEFINED name OR NOT DEFINED program)
    message(FATAL_ERROR "assay_add_workload needs a NAME and a COMMAND")
  endif()
  _assay_register()
endfunction()

# assay_add_benchmarks(<target> <keyword>...)
function(assay_add_benchmarks program)
  _assay_read_keywords(1 "NAME;FILTER;CALLS" "ARGS")
  _assay_require_executable(assay_add_benchmarks "${program}")
  _assay_link("${program}" Assay::gbench_hooks)
  string(APPEND options "${separator}--benchmarks")
  _assay_register()
endfunction()

# assay_add_callables(<target> <keyword>...)
function(assay_add_callables program)
  _assay_read_keywords(1 "NAME;FILTER;CALLS" "ARGS")
  _assay_require_executable(assay_add_callables "${program}")
  _assay_link("${program}" Assay::callables)
  string(APPEND options "${separator}--callables")
  _assay_register()
endfunction()

cmake_policy(POP)
