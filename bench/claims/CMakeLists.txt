# Measures how often a claimed gain passes, rightly and wrongly.
add_executable(claim_rates EXCLUDE_FROM_ALL claim_rates.cpp)
assay_own_code(claim_rates)
target_link_libraries(claim_rates PRIVATE assay_base assay_record assay_runner assay_stats)
