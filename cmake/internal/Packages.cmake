# What `cpack` makes of an installation: a .tar.gz that may be unpacked anywhere, and a .deb for /usr.

set(CPACK_GENERATOR TGZ)
find_program(ASSAY_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(ASSAY_DPKG_SHLIBDEPS)
if(ASSAY_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME assay)
set(CPACK_PACKAGE_VENDOR "The Assay project")
set(CPACK_PACKAGE_CONTACT "The Assay project")
set(CPACK_PACKAGE_FILE_NAME "assay-${Assay_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_PACKAGE_DESCRIPTION
    "Assay compares a program with its baseline in finely interleaved pairs, says
where the time and the memory go, and leaves evidence that others can verify.
This package holds the assay command, its CMake package, and the libraries
that a workload may link.")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/ArrangePackage.cmake")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22), git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libbenchmark-dev, valgrind")

# A source package would take in whatever lies in the folder, build folders and evidence too.
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
