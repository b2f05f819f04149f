# Writes links.tsv, which ci/check_links.py holds against what each folder includes. A row has a folder, one of its
# targets, and what that target links or takes objects from. A folder without targets has a row to itself.

function(assay_link_rows directory result)
  file(RELATIVE_PATH folder "${Assay_SOURCE_DIR}" "${directory}/CMakeLists.txt")
  cmake_path(GET folder PARENT_PATH folder)
  set(rows "./${folder}\n")
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY LINK_LIBRARIES)
    get_property(passed_on TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    get_property(objects TARGET ${target} PROPERTY SOURCES)
    list(FILTER objects INCLUDE REGEX "TARGET_OBJECTS")
    set(row "./${folder}\t${target}")
    foreach(link IN LISTS own passed_on objects)
      string(REGEX REPLACE "[$]<[A-Z_]+:|>" "" link "${link}")
      if(TARGET "${link}")
        get_target_property(name "${link}" NAME)  # of what an alias stands for
        string(APPEND row "\t${name}")
      endif()
    endforeach()
    string(APPEND rows "${row}\n")
  endforeach()

  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    assay_link_rows("${subdirectory}" below)
    string(APPEND rows "${below}")
  endforeach()
  set(${result} "${rows}" PARENT_SCOPE)
endfunction()

assay_link_rows("${Assay_SOURCE_DIR}" link_rows)
file(WRITE "${Assay_BINARY_DIR}/links.tsv" "${link_rows}")
