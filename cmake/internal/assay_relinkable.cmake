# Included after each project() of a build in Assay's cache, and never of the user's own. It gives every function and
# variable a section of its own, and runs each compile and link through `assay build-step`, which reuses objects and
# notes the link lines. The settings are made on the targets, since projects overwrite CMAKE_CXX_FLAGS and the like.

if(_ASSAY_OWN_PROJECT_INCLUDE)
  foreach(_assay_file IN LISTS _ASSAY_OWN_PROJECT_INCLUDE)
    include("${_assay_file}")
  endforeach()
endif()
include_guard(GLOBAL)

# A variant's flags have to beat the build type's, a target's own and those that it inherits. Only the options of its
# last library come after all of these. As one group they are not dropped as duplicates.
if(ASSAY_LAST_FLAGS AND NOT TARGET _assay_last_flags)
  add_library(_assay_last_flags INTERFACE IMPORTED GLOBAL)
  string(REGEX REPLACE "-std=[^ +]*[+][^ ]*" "" _assay_last_C "${ASSAY_LAST_FLAGS}")
  string(REGEX REPLACE "-std=[^ +]*( |$)" "" _assay_last_CXX "${ASSAY_LAST_FLAGS}")
  set_property(TARGET _assay_last_flags PROPERTY INTERFACE_COMPILE_OPTIONS
               "$<$<COMPILE_LANGUAGE:C>:SHELL:${_assay_last_C}>" "$<$<COMPILE_LANGUAGE:CXX>:SHELL:${_assay_last_CXX}>")
endif()

function(_assay_put_launcher_first target property)
  get_property(own TARGET ${target} PROPERTY ${property})
  set_property(TARGET ${target} PROPERTY ${property} "${_ASSAY_PROGRAM}" build-step ${ARGN} -- ${own})
endfunction()

function(_assay_make_target_relinkable target)
  foreach(language IN ITEMS C CXX)
    if(_ASSAY_OBJECTS)
      _assay_put_launcher_first(${target} ${language}_COMPILER_LAUNCHER --build "${CMAKE_BINARY_DIR}"
                                --objects "${_ASSAY_OBJECTS}")
    endif()
    # Tracking variables takes most of the time that -g adds, and a profile names none.
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-fno-var-tracking>")
    _assay_put_launcher_first(${target} ${language}_LINKER_LAUNCHER --build "${CMAKE_BINARY_DIR}")
  endforeach()
  target_compile_options(${target} BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:-g>")
  foreach(flag IN ITEMS -ffunction-sections -fdata-sections ${_ASSAY_FLAGS})
    string(REPLACE ">" "$<ANGLE-R>" flag "${flag}")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flag}>")
  endforeach()
  # The hooks cannot get between a benchmark and a library that is optimised together with it.
  if(target STREQUAL "benchmark")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-lto>")
  elseif(TARGET _assay_last_flags)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES _assay_last_flags)
  endif()
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK)
endfunction()

function(_assay_make_folder_relinkable folder)
  # A compiler cache that is set this way would take `assay` for the compiler.
  foreach(rule IN ITEMS RULE_LAUNCH_COMPILE RULE_LAUNCH_LINK)
    set_property(GLOBAL PROPERTY ${rule})
    set_property(DIRECTORY "${folder}" PROPERTY ${rule})
  endforeach()
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      _assay_make_target_relinkable(${target})
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    _assay_make_folder_relinkable("${subfolder}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _assay_make_folder_relinkable "${CMAKE_SOURCE_DIR}")
