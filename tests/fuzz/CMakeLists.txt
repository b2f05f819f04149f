# Compiled in every build, so that it stays in step with the parsers; run.py and ci/sanitise link it with libFuzzer.
add_library(assay_fuzz_targets OBJECT entry_points.cpp evidence_targets.cpp harness_targets.cpp)
assay_own_code(assay_fuzz_targets)
target_compile_options(assay_fuzz_targets PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(assay_fuzz_targets PUBLIC assay_archive assay_formats assay_import assay_profilers assay_provenance
                                                assay_record assay_report assay_timeline)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  add_executable(assay_fuzz)
  target_link_libraries(assay_fuzz PRIVATE assay_fuzz_targets)
  target_link_options(assay_fuzz PRIVATE -fsanitize=fuzzer)

  add_executable(verify_only verify_only.cpp)
  assay_own_code(verify_only)
  target_link_libraries(verify_only PRIVATE assay_archive)
endif()
