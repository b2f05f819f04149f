# End-to-end tests, which drive `assay` as a user would. One CTest test a file.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME e2e_${name} COMMAND "${ASSAY_PYTHON}" -B -m pytest -q -p no:cacheprovider "${script}")
  set_tests_properties(e2e_${name} PROPERTIES LABELS "test;e2e" TIMEOUT 1200
                                              ENVIRONMENT "ASSAY_TEST_BUILD=${Assay_BINARY_DIR}")
endforeach()
