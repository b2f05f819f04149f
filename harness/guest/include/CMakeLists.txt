# The public headers, <assay/...>. They compile as C++17.
# An installation has them on the include path of each public library, so link this through $<BUILD_INTERFACE:>.
add_library(assay_public_headers INTERFACE)
target_include_directories(assay_public_headers INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
