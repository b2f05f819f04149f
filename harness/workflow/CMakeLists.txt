file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(workflow SOURCES ${sources} LINKS assay_audit assay_baseline assay_provenance assay_record assay_report assay_runner assay_symbols
                                             assay_validation)
