# Most folders take longer to read the standard library's headers and the record's than to compile their own code,
# so they share three precompiled headers. A compiler cache does better without them.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

function(assay_precompiled_header name)
  file(CONFIGURE OUTPUT "${name}.cpp" CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  assay_own_code(${name})
  target_link_libraries(${name} PRIVATE fmt::fmt Threads::Threads)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <charconv> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set>
    <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()

# Sets `result` to `target` and all of our targets that it links, however indirectly.
function(assay_linked_parts target result)
  set(found "")
  set(waiting ${target})
  while(waiting)
    list(POP_FRONT waiting next)
    if(next MATCHES "^assay(_[a-z_]+)?$" AND NOT next IN_LIST found)
      list(APPEND found ${next})
      get_property(links TARGET ${next} PROPERTY LINK_LIBRARIES)
      list(APPEND waiting ${links})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(assay_share_precompiled_headers)
  # A precompiled header serves only sources with its own level of optimisation.
  assay_precompiled_header(assay_hot_headers)
  assay_precompiled_header(assay_quick_headers)
  assay_precompiled_header(assay_record_headers "${Assay_SOURCE_DIR}/evidence/record/record.hpp")
  assay_quick_to_compile(assay_quick_headers)
  assay_quick_to_compile(assay_record_headers)

  assay_linked_parts(assay parts)
  foreach(part IN LISTS parts)
    assay_linked_parts(${part} links)
    get_target_property(is_quick ${part} ASSAY_QUICK_TO_COMPILE)
    if(NOT assay_base IN_LIST links)
      continue()
    elseif(NOT is_quick)
      target_precompile_headers(${part} REUSE_FROM assay_hot_headers)
    elseif(assay_record IN_LIST links)
      target_precompile_headers(${part} REUSE_FROM assay_record_headers)
    else()
      target_precompile_headers(${part} REUSE_FROM assay_quick_headers)
    endif()
  endforeach()
endfunction()

assay_share_precompiled_headers()
