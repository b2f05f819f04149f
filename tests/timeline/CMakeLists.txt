# Tests of recording timelines, and of reading their files.
assay_unit_test(timeline_test
  SOURCES csv_test.cpp events_test.cpp marks_test.cpp sample_test.cpp statistics_test.cpp
  LINKS assay_timeline assay_timeline_rules)

# For tests/e2e/test_timeline.py.
add_executable(timeline_scenarios scenarios.cpp)
assay_own_code(timeline_scenarios)
target_link_libraries(timeline_scenarios PRIVATE Assay::timeline)
