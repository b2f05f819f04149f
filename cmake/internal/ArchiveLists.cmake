# The CMakeLists.txt of Assay's archive, for FetchContent and add_subdirectory. It builds nothing, and gives the whole
# project the functions and targets of find_package(Assay).
cmake_minimum_required(VERSION 3.22)
# This also tells `assay` where a baseline finds the same copy.
project(Assay LANGUAGES NONE)

include("${CMAKE_CURRENT_LIST_DIR}/lib/cmake/Assay/AssayConfig.cmake")
get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "^Assay::")
foreach(target IN LISTS targets)
  set_property(TARGET ${target} PROPERTY IMPORTED_GLOBAL ON)
endforeach()
