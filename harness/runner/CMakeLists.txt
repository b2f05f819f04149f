# Runs one experiment: the pacer, the pairings, and an adapter for each kind of workload.
# It knows profilers only by the interfaces in instruments.hpp.
assay_part(runner HOT LINKS assay_base assay_change assay_gate assay_import assay_observation assay_os assay_stats assay_wire)
add_dependencies(assay_runner assay_launcher assay_gbench_preload assay_library_preload)
