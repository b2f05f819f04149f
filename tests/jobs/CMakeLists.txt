# Tests of measuring several cases at once.
add_executable(jobs_neighbours neighbours.cpp)
assay_own_code(jobs_neighbours)
target_compile_options(jobs_neighbours PRIVATE -O2)
target_link_libraries(jobs_neighbours PRIVATE Assay::callables Threads::Threads)
set_target_properties(jobs_neighbours PROPERTIES OUTPUT_NAME neighbours
                                                 RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_CURRENT_BINARY_DIR}>")

assay_unit_test(jobs_test SOURCES job_queue_test.cpp job_test.cpp pair_need_test.cpp run_notes_test.cpp
                LINKS assay_base assay_observation assay_os assay_provenance assay_runner)
