# Measures how often rankings are right, and what they cost. targets.py uses the programs of bench/gate.
add_executable(ranking_rates EXCLUDE_FROM_ALL ranking_rates.cpp)
assay_own_code(ranking_rates)
target_link_libraries(ranking_rates PRIVATE assay_gate assay_ranking assay_record assay_stats assay_workflow)
