file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(stats HOT SOURCES ${sources} LINKS Boost::headers)
