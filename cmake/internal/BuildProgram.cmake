# cmake -Dfolder=<build folder> -P BuildProgram.cmake: builds the `assay` program for a project that embeds Assay.
cmake_minimum_required(VERSION 3.22)

# Ninja has no job server to share, and Make's does not reach through CMake.
unset(ENV{MAKEFLAGS})
unset(ENV{MAKELEVEL})
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" STREQUAL "")
  include(ProcessorCount)
  ProcessorCount(cores)
  set(ENV{CMAKE_BUILD_PARALLEL_LEVEL} ${cores})
endif()
execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" --target assay COMMAND_ERROR_IS_FATAL ANY)
