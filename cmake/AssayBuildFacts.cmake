# What a project's configure step does so that Assay can describe its builds and compare them.
include_guard(GLOBAL)

option(ASSAY_STABLE_LAYOUT "Align functions and object files, so that moving code changes its speed less" OFF)

# May be called any number of times, from any folder.
function(_assay_prepare_build)
  get_property(prepared GLOBAL PROPERTY _ASSAY_BUILD_PREPARED)
  if(prepared)
    return()
  endif()
  set_property(GLOBAL PROPERTY _ASSAY_BUILD_PREPARED TRUE)

  if(TARGET assay_program)
    # Built even if Assay was added with EXCLUDE_FROM_ALL.
    set_target_properties(assay_program PROPERTIES EXCLUDE_FROM_ALL OFF)
  endif()
  _assay_request_build_model()
  if(ASSAY_STABLE_LAYOUT)
    # Starts each object file's code on a page. A baseline's folder has the file already.
    if(NOT EXISTS "${CMAKE_BINARY_DIR}/assay_stable_layout.h")
      file(COPY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/assay_stable_layout.h" DESTINATION "${CMAKE_BINARY_DIR}")
    endif()
    # At the end, when every target exists.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _assay_align_functions "${CMAKE_SOURCE_DIR}")
  endif()
endfunction()

# The File API is the only source of the real compile and link lines.
function(_assay_request_build_model)
  set(query "${CMAKE_BINARY_DIR}/.cmake/api/v1/query/client-assay/codemodel-v2")
  if(EXISTS "${query}")
    return()
  endif()
  # An older CMake reads its queries before the project, so `assay` has it configure again when it needs the answer.
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.27)
    cmake_file_api(QUERY API_VERSION 1 CODEMODEL 2)
  endif()
  file(WRITE "${query}" "")
endfunction()

function(_assay_align_functions folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      target_compile_options(${target} PRIVATE
        "$<$<COMPILE_LANGUAGE:C,CXX>:-falign-functions=64>"
        "$<$<COMPILE_LANGUAGE:C,CXX>:-include${CMAKE_BINARY_DIR}/assay_stable_layout.h>")
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _assay_align_functions("${subfolder}")
  endforeach()
endfunction()
