# A program on which `assay doctor` times what one sample costs.

add_executable(assay_sample_trial main.cpp)
assay_own_code(assay_sample_trial)
target_link_libraries(assay_sample_trial PRIVATE assay_probe_headers)
# It is timed, and takes the preloaded probe, whatever the build's own flags.
target_compile_options(assay_sample_trial PRIVATE -O2 -fno-sanitize=all)
target_link_options(assay_sample_trial PRIVATE -fno-sanitize=all)
set_target_properties(assay_sample_trial PROPERTIES OUTPUT_NAME assay-sample-trial)
assay_companion(assay_sample_trial)
