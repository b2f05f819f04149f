# Self-contained HTML pages. The sources embed a report's data; the scripts in assets/ draw it.

assay_part(html LINKS assay_archive assay_base assay_change assay_cpu assay_gate assay_heap assay_history
                      assay_observation assay_ranking assay_record assay_report assay_sweeps assay_timeline_rules)

file(GLOB assets CONFIGURE_DEPENDS assets/*.css assets/*.html assets/*.js)
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/report_assets.inc")
# Written while configuring, so that the linter finds it before anything is built.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(entries "")
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  file(READ "${asset}" content)
  string(APPEND entries "Asset{\"${name}\", R\"asset(${content})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${embedded}" CONTENT "@entries@" @ONLY)
target_include_directories(assay_html PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
