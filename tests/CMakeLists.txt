# Unit tests, the programs that end-to-end tests measure, and those tests.
assay_require(GTest libgmock-dev CONFIG)
assay_require(rapidcheck librapidcheck-dev CONFIG)
find_program(ASSAY_PYTHON python3 HINTS /usr/bin REQUIRED)

add_custom_target(assay_unit_tests)

# assay_unit_test(<name> SOURCES <file>... LINKS <target>...): one GoogleTest program, one CTest test.
function(assay_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  assay_own_code(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${arg_LINKS} GTest::gmock GTest::gtest_main rapidcheck)
  add_dependencies(assay_unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS "test;unit" TIMEOUT 600
                                          ENVIRONMENT "RC_PARAMS=seed=1 max_success=200")
endfunction()

assay_add_parts(.)
