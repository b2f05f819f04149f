file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(report SOURCES ${sources} LINKS assay_record ZLIB::ZLIB assay_dep::protozero)
