file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(stats SOURCES ${sources} LINKS Boost::headers)
