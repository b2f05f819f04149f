file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(history SOURCES ${sources} LINKS assay_audit assay_record)
