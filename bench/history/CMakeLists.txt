# Measures how often drift is found, and falsely found.
add_executable(drift_rates EXCLUDE_FROM_ALL drift_rates.cpp)
assay_own_code(drift_rates)
target_link_libraries(drift_rates PRIVATE assay_history)
