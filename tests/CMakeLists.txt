# Unit tests, the programs that end-to-end tests measure, and those tests.
assay_require(GTest libgmock-dev CONFIG)
assay_require(rapidcheck librapidcheck-dev CONFIG)
find_program(ASSAY_PYTHON python3 HINTS /usr/bin REQUIRED)

add_custom_target(assay_unit_tests)

# assay_unit_test(<name> SOURCES <file>... LINKS <target>... [SIMULATIONS <filter>]): one GoogleTest program, one CTest
# test. Long simulations of error rates get a second test, which the sanitised build leaves out.
function(assay_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SIMULATIONS" "SOURCES;LINKS")
  add_executable(${name} ${arg_SOURCES})
  assay_own_code(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${arg_LINKS} GTest::gmock GTest::gtest_main rapidcheck)
  add_dependencies(assay_unit_tests ${name})
  set(properties TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1 max_success=200")
  add_test(NAME ${name} COMMAND ${name} "--gtest_filter=*-${arg_SIMULATIONS}")
  set_tests_properties(${name} PROPERTIES LABELS "test;unit" ${properties})
  if(arg_SIMULATIONS)
    add_test(NAME ${name}_simulations COMMAND ${name} "--gtest_filter=${arg_SIMULATIONS}")
    set_tests_properties(${name}_simulations PROPERTIES LABELS "test;simulation" ${properties})
  endif()
endfunction()

assay_add_parts(.)
