file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(validation SOURCES ${sources} LINKS assay_record)
