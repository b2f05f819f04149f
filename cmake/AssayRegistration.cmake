# Hands a registration to CTest. Configuring writes a manifest of `assay` options for each configuration, and a
# script that asks `assay` for the cases each time ctest starts.

option(ASSAY_DEBUG_INFO "Compile registered targets, and the project's libraries that they link, with -g" ON)

function(_assay_require_executable caller target)
  if(TARGET "${target}")
    get_target_property(type "${target}" TYPE)
  endif()
  if(NOT type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "${caller}: \"${target}\" is not an executable target; call it after add_executable")
  endif()
endfunction()

# Sets `result` to the target of this project that `name` stands for, or to nothing.
function(_assay_own_target name result)
  set(${result} "" PARENT_SCOPE)
  if(NOT TARGET "${name}")
    return()
  endif()
  get_target_property(imported "${name}" IMPORTED)
  get_target_property(aliased "${name}" ALIASED_TARGET)
  if(aliased AND NOT imported)
    set(${result} "${aliased}" PARENT_SCOPE)
  elseif(NOT imported)
    set(${result} "${name}" PARENT_SCOPE)
  endif()
endfunction()

# target_link_libraries would clash with whichever of its two signatures the project did not use.
function(_assay_link name library)
  _assay_own_target("${name}" target)
  if(NOT target)
    return()
  endif()
  # The target's folder may have been added before this one found Assay.
  get_target_property(folder ${target} BINARY_DIR)
  get_target_property(imported ${library} IMPORTED)
  get_target_property(importer ${library} BINARY_DIR)
  if(imported AND NOT folder STREQUAL CMAKE_CURRENT_BINARY_DIR AND importer STREQUAL CMAKE_CURRENT_BINARY_DIR)
    set_target_properties(${library} PROPERTIES IMPORTED_GLOBAL TRUE)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
endfunction()

# Uses the caller's `name`, `options` and `separator`, and its `program` and `arguments` if it has a command.
function(_assay_register)
  _assay_prepare_build()
  if(NOT DEFINED name)
    set(name "${program}")
  endif()
  string(SHA256 id "${name}")
  string(SUBSTRING ${id} 0 16 id)
  get_property(ids GLOBAL PROPERTY _ASSAY_REGISTRATIONS)
  if(id IN_LIST ids)
    message(FATAL_ERROR "Assay: \"${name}\" is registered twice; give each registration a NAME of its own")
  endif()
  if(NOT ids)
    _assay_begin_suite()
  endif()
  set_property(GLOBAL APPEND PROPERTY _ASSAY_REGISTRATIONS ${id})

  set(command "")
  if(DEFINED program)
    _assay_program_expression(program "${separator}")
    set(command "${separator}--${separator}${program}${arguments}")
  endif()
  set(manifest "--name${separator}${name}${separator}--build${separator}${CMAKE_BINARY_DIR}")
  string(APPEND manifest "${separator}--out${separator}${CMAKE_BINARY_DIR}/assay-evidence"
                         "${separator}--working-directory${separator}${CMAKE_CURRENT_SOURCE_DIR}"
                         "$<$<BOOL:$<CONFIG>>:${separator}--config${separator}$<CONFIG>>${options}${command}")
  _assay_name_targets(manifest)

  set(folder "${CMAKE_BINARY_DIR}/assay-ctest")
  # Here rather than at the end, because imported targets are only visible from this folder.
  file(GENERATE OUTPUT "${folder}/config-$<LOWER_CASE:$<CONFIG>>/${id}" CONTENT "${manifest}")
  file(CONFIGURE OUTPUT "${folder}/${id}.cmake" @ONLY CONTENT [=[
include("${CMAKE_CURRENT_LIST_DIR}/discover.cmake")
_assay_discover(@id@)
]=])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${folder}/${id}.cmake")
endfunction()

# Adds a --target to the manifest in `variable` for each of the project's targets whose file it names.
function(_assay_name_targets variable)
  set(text "${${variable}}")
  string(REGEX MATCHALL "[$]<TARGET_FILE:[A-Za-z0-9_.:+-]+>" references "${text}")
  list(TRANSFORM references REPLACE "^[$]<TARGET_FILE:(.*)>$" "\\1")
  foreach(target IN LISTS references)
    set(is_own "$<NOT:$<BOOL:$<TARGET_PROPERTY:${target},IMPORTED>>>")
    set(words "--target${separator}$<TARGET_PROPERTY:${target},NAME>${separator}")
    string(PREPEND text "$<$<TARGET_EXISTS:${target}>:$<${is_own}:${words}>>")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY _ASSAY_PROGRAMS ${references})
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Once per project.
function(_assay_begin_suite)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  string(TOLOWER "${CMAKE_BUILD_TYPE}" only_configuration)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AssayDiscover.cmake.in"
                 "${CMAKE_BINARY_DIR}/assay-ctest/discover.cmake" @ONLY)
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/assay-ctest/config-$<LOWER_CASE:$<CONFIG>>/program"
       CONTENT "$<TARGET_FILE:Assay::assay>")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _assay_finish_suite)
endfunction()

# At the end of the project, when every target exists.
function(_assay_finish_suite)
  string(ASCII 31 separator)
  set(folder "${CMAKE_BINARY_DIR}/assay-ctest/config-$<LOWER_CASE:$<CONFIG>>")
  get_property(ids GLOBAL PROPERTY _ASSAY_REGISTRATIONS)
  list(JOIN ids "${separator}" index)
  file(GENERATE OUTPUT "${folder}/index" CONTENT "${index}")

  get_property(programs GLOBAL PROPERTY _ASSAY_PROGRAMS)
  foreach(program IN LISTS programs)
    _assay_own_target(${program} target)
    if(target)
      _assay_add_debug_info(${target})
    endif()
  endforeach()

  # CTest hides the output of a passing test, so this prints the summary, unless the project has such a file.
  if(NOT EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.cmake" AND NOT EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
    file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake"
         "include(\"\${CMAKE_CURRENT_LIST_DIR}/assay-ctest/summary.cmake\" OPTIONAL)\n")
  endif()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AssaySummary.cmake"
                 "${CMAKE_BINARY_DIR}/assay-ctest/summary.cmake" COPYONLY)
  if(NOT CMAKE_TESTING_ENABLED)
    message(WARNING "Assay: ctest will find no workloads, because the top CMakeLists.txt does not call enable_testing()")
  endif()
endfunction()

# At the end of any project that has found Assay.
function(_assay_guard_empty_suite)
  get_property(ids GLOBAL PROPERTY _ASSAY_REGISTRATIONS)
  get_property(is_guarded GLOBAL PROPERTY _ASSAY_GUARDED)
  if(NOT "${ids}" STREQUAL "" OR is_guarded)
    return()
  endif()
  set_property(GLOBAL PROPERTY _ASSAY_GUARDED TRUE)
  file(REMOVE_RECURSE "${CMAKE_BINARY_DIR}/assay-ctest")  # an earlier configuration's registrations
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/assay-no-workloads.cmake")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AssayNoWorkloads.cmake" "${script}" COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()

# -g changes no instruction, and lets a profile name lines and inlined functions.
function(_assay_add_debug_info target)
  get_target_property(is_done ${target} _ASSAY_DEBUG_INFO)
  if(is_done OR NOT ASSAY_DEBUG_INFO OR target MATCHES "^assay(_|$)")
    return()
  endif()
  set_property(TARGET ${target} PROPERTY _ASSAY_DEBUG_INFO TRUE)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    # In front, so that a level that the target chose itself still wins.
    target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-g>")
  endif()
  get_property(own_links TARGET ${target} PROPERTY LINK_LIBRARIES)
  get_property(passed_links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  foreach(link IN LISTS own_links passed_links)
    _assay_own_target("${link}" library)
    if(library)
      _assay_add_debug_info(${library})
    endif()
  endforeach()
endfunction()
