# End-to-end tests and bench/audit/ make evidence with known answers through this program.
add_executable(store_observations store_observations.cpp)
assay_own_code(store_observations)
target_link_libraries(store_observations PRIVATE assay_archive assay_ranking)
