file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(runner HOT SOURCES ${sources} LINKS assay_import assay_process assay_profilers assay_record)
add_dependencies(assay_runner assay_launcher assay_gbench_preload)
