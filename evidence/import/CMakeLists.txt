file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(import SOURCES ${sources} LINKS assay_record)
