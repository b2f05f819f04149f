# Compiled in every build, so that it stays in step with the parsers; tests/fuzz/run.py links it with libFuzzer.
add_library(assay_fuzz_targets OBJECT fuzz_targets.cpp)
assay_own_code(assay_fuzz_targets)
target_link_libraries(assay_fuzz_targets PUBLIC assay_audit assay_import assay_report)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(assay_fuzz)
  target_link_libraries(assay_fuzz PRIVATE assay_fuzz_targets)
  target_link_options(assay_fuzz PRIVATE -fsanitize=fuzzer)
endif()
