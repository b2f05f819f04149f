# Tests of causal profiling.
assay_unit_test(causal_test SOURCES planning_test.cpp summary_test.cpp LINKS assay_profilers assay_record)

# Programs whose structure is known by construction, for tests/e2e/test_causal*.py.
function(assay_causal_fixture name source)
  add_executable(${name} ${source})
  assay_own_code(${name})
  target_compile_options(${name} PRIVATE -O2 -g -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE Assay::causal Threads::Threads)
endfunction()

assay_causal_fixture(causal_handoffs handoffs.cpp)
assay_causal_fixture(causal_scenarios scenarios.cpp)

find_path(ASSAY_COZ_FOLDER coz.h)
if(ASSAY_COZ_FOLDER)
  assay_causal_fixture(causal_coz_marks coz_marks.cpp)
  target_include_directories(causal_coz_marks SYSTEM PRIVATE "${ASSAY_COZ_FOLDER}")
endif()
