# Assay inside another project, through FetchContent or add_subdirectory.
#
# Only the libraries that a workload links become targets of that project, since they must share its ABI. The
# `assay` program is built in a CMake build of its own. So it is the same whatever the project's flags and build
# type, and its dependencies neither enter the project's cache nor clash with the project's own copies of them.

include(cmake/internal/Parts.cmake)

function(assay_embed_libraries)
  find_package(Threads REQUIRED QUIET)
  set(ASSAY_UNITY ON)
  set(ASSAY_WERROR OFF)
  # The project's checks and warnings are meant for its own code.
  foreach(checker IN ITEMS CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
    set(CMAKE_CXX_${checker} "")
  endforeach()
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  add_compile_options(-w -fexceptions)
  foreach(folder IN ITEMS client include probe timeline wire)
    add_subdirectory(harness/guest/${folder} EXCLUDE_FROM_ALL)
  endforeach()
  # As when installed, our headers raise no warning in the project's sources.
  foreach(name IN LISTS ASSAY_PUBLIC_LIBRARIES)
    get_target_property(library Assay::${name} ALIASED_TARGET)
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
                 "${Assay_SOURCE_DIR}/harness/guest/include")
  endforeach()
endfunction()

# Sets `result` to an initial cache that hands on the project's tools and search paths, and none of its flags.
function(assay_program_settings result)
  set(text "")
  foreach(name IN ITEMS CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_ARG1 CMAKE_CXX_COMPILER_LAUNCHER CMAKE_MAKE_PROGRAM
                        CMAKE_PREFIX_PATH CMAKE_SYSROOT CMAKE_TOOLCHAIN_FILE)
    if(${name})
      string(APPEND text "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
    endif()
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Runs while the project is configured, so that a missing library is named at once.
function(assay_configure_program folder)
  assay_program_settings(settings)
  string(REPLACE "Ninja Multi-Config" "Ninja" generator "${CMAKE_GENERATOR}")
  string(SHA256 wanted "${settings}${generator}${Assay_SOURCE_DIR}${ASSAY_CONFIGURE_OPTIONS}")
  if(EXISTS "${folder}/configured-${wanted}" AND EXISTS "${folder}/CMakeCache.txt")
    return()
  endif()

  message(STATUS "Assay: configuring the assay program in ${folder}")
  file(GLOB stamps "${folder}/configured-*")
  file(REMOVE "${folder}/CMakeCache.txt" ${stamps})
  file(WRITE "${folder}/settings.cmake" "${settings}")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env --unset=CXXFLAGS --unset=LDFLAGS --unset=MAKEFLAGS
            "${CMAKE_COMMAND}" -S "${Assay_SOURCE_DIR}" -B "${folder}" -G "${generator}" -C "${folder}/settings.cmake"
            -DCMAKE_BUILD_TYPE=Release -DASSAY_BUILD_TESTS=OFF -DASSAY_BUILD_BENCH=OFF -DASSAY_BUILD_VALIDATION=OFF
            ${ASSAY_CONFIGURE_OPTIONS}
    OUTPUT_QUIET ERROR_VARIABLE errors RESULT_VARIABLE result)
  if(NOT result EQUAL 0)
    string(REPLACE "\n" "\n " errors " ${errors}")
    message(FATAL_ERROR "Assay: the assay program cannot be configured:\n${errors}")
  endif()
  file(TOUCH "${folder}/configured-${wanted}")
endfunction()

function(assay_embed_program)
  add_executable(Assay::assay IMPORTED GLOBAL)
  # Set by `assay` for a baseline's build, which then needs no second copy of it.
  if(_ASSAY_RUNNING_PROGRAM)
    set_target_properties(Assay::assay PROPERTIES IMPORTED_LOCATION "${_ASSAY_RUNNING_PROGRAM}")
    return()
  endif()

  set(folder "${Assay_BINARY_DIR}/program")
  assay_configure_program("${folder}")
  add_custom_target(assay_program ALL
    COMMAND "${CMAKE_COMMAND}" "-Dfolder=${folder}" -P "${Assay_SOURCE_DIR}/cmake/internal/BuildProgram.cmake"
    BYPRODUCTS "${folder}/bin/assay" COMMENT "Building the assay program" USES_TERMINAL VERBATIM)
  set_target_properties(Assay::assay PROPERTIES IMPORTED_LOCATION "${folder}/bin/assay")
  add_dependencies(Assay::assay assay_program)
endfunction()

assay_embed_libraries()
assay_embed_program()
include(cmake/Assay.cmake)
