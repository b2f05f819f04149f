# Assay: cmake/ registers workloads, harness/ measures them, and evidence/ concludes.
cmake_minimum_required(VERSION 3.22)

if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  # Without a VERSION, which would become the CMAKE_PROJECT_VERSION of a parent that has none.
  project(Assay LANGUAGES CXX)
  include(cmake/internal/Embedded.cmake)
  return()
endif()

project(Assay VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Benchmarks, performance gates and checkable evidence inside a CMake build")

option(ASSAY_BUILD_TESTS "Build Assay's tests" ON)
option(ASSAY_BUILD_BENCH "Build the example workloads and Assay's own benchmarks" ON)
option(ASSAY_BUILD_VALIDATION "Build the workloads of `assay validate`, even without ASSAY_BUILD_BENCH" ON)
option(ASSAY_WERROR "Treat warnings in Assay's source as errors" OFF)
option(ASSAY_UNITY "Compile each folder as one source: faster from cold, slower after an edit" ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/internal/Dependencies.cmake)
include(cmake/internal/Parts.cmake)

assay_add_parts(evidence)
assay_add_parts(harness)
include(cmake/Assay.cmake)
include(cmake/internal/PrecompiledHeaders.cmake)
include(cmake/internal/Install.cmake)
include(cmake/internal/Packages.cmake)

if(ASSAY_BUILD_TESTS OR ASSAY_BUILD_BENCH)
  enable_testing()
endif()
if(ASSAY_BUILD_BENCH)
  assay_add_parts(bench)
elseif(ASSAY_BUILD_VALIDATION)
  add_subdirectory(bench/truth)
endif()
if(ASSAY_BUILD_TESTS)
  add_subdirectory(schemas)
  add_subdirectory(tests)
endif()
assay_report_missing("Or build Assay alone: -DASSAY_BUILD_TESTS=OFF -DASSAY_BUILD_BENCH=OFF")
include(cmake/internal/Links.cmake)
