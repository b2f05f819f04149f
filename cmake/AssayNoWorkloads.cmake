# Read by ctest in a project that registers nothing. A gate must not pass because its last workload was deleted.
if(NOT "$ENV{ASSAY_BASELINE}" STREQUAL "" AND "$ENV{ASSAY_ALLOW_REMOVED}" STREQUAL "")
  add_test(assay:open sh -c [[echo "$0"; exit 4]]
           "ASSAY_BASELINE is set, but no workload is registered. If they were removed on purpose, set ASSAY_ALLOW_REMOVED=1.")
  set_tests_properties(assay:open PROPERTIES LABELS perf)
endif()
