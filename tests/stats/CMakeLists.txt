# Tests of the estimators.
assay_unit_test(stats_test SOURCES betting_test.cpp descriptive_test.cpp differences_test.cpp neighbours_test.cpp
                                   separation_test.cpp
                LINKS assay_stats SIMULATIONS "*.EachBoundErrs*")

add_executable(print_interval print_interval.cpp)
assay_own_code(print_interval)
target_link_libraries(print_interval PRIVATE assay_stats)
