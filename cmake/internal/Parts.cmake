# How Assay's own targets are declared. Nothing here reaches a consumer's targets.

# What a workload may link, as Assay::<name>.
set(ASSAY_PUBLIC_LIBRARIES callables causal gbench_hooks heap probe timeline)

# Adds each subfolder of `folder` that has a CMakeLists.txt.
function(assay_add_parts folder)
  file(GLOB lists CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH part)
    add_subdirectory("${part}")
  endforeach()
endfunction()

# The language level, warnings and include root that all of Assay's own code shares.
function(assay_own_code target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE "${Assay_SOURCE_DIR}")
  # Fused multiply-add would make a record's figures depend on the compiler that verifies it.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -ffp-contract=off $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
  # -O3 only lengthens the build. And g++ 12 sees an overlapping copy in an ordinary "text" + std::string.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD ${ASSAY_UNITY}
                                             UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For code whose speed nobody waits for. -Og compiles in half the time of -O2, and sooner even than -O0, which has to
# emit every small function of the standard library. At this level g++ only guesses at what is uninitialised.
function(assay_quick_to_compile target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  set_target_properties(${target} PROPERTIES ASSAY_QUICK_TO_COMPILE ON)
endfunction()

# Sets `result` to the sources of this folder, and of the subfolders that are no parts of their own.
function(assay_folder_sources result)
  file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
  file(GLOB parts RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
  foreach(part IN LISTS parts)
    cmake_path(GET part PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# assay_part(<name> [HOT] [SOURCES <file>... | EXCEPT <file>...] LINKS <target>...): one folder's static library,
# assay_<name>. Its links are what the folder may include. HOT is for code whose speed matters, and has it fully
# optimised.
function(assay_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "SOURCES;EXCEPT;LINKS")
  if(NOT arg_SOURCES)
    assay_folder_sources(arg_SOURCES)
    list(REMOVE_ITEM arg_SOURCES ${arg_EXCEPT} "")
  endif()
  add_library(assay_${name} STATIC ${arg_SOURCES})
  assay_own_code(assay_${name})
  # Make would otherwise wait for the libraries that it links.
  set_target_properties(assay_${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  if(NOT arg_HOT)
    assay_quick_to_compile(assay_${name})
  endif()
  target_link_libraries(assay_${name} PUBLIC ${arg_LINKS})
endfunction()

# The folder that holds bin/ and lib/assay/, laid out as an installation is.
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(ASSAY_OUTPUT_ROOT "${Assay_BINARY_DIR}$<${multi_config}:/$<CONFIG>>")

# Puts a target where `assay` looks for its companions.
function(assay_companion target)
  set(folder "${ASSAY_OUTPUT_ROOT}/lib/assay")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}"
                                             LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                             ARCHIVE_OUTPUT_DIRECTORY "${folder}" DEBUG_POSTFIX "")
endfunction()
