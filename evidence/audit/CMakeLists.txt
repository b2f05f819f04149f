file(GLOB sources CONFIGURE_DEPENDS *.cpp)
assay_part(audit SOURCES ${sources} LINKS assay_record assay_dep::libzip OpenSSL::Crypto Threads::Threads)
