# Many cases: the suite loop, with ctest, shards, rank, replay, bisect, validate and doctor on top.
assay_part(workflow LINKS assay_archive assay_base assay_gate assay_observation assay_os assay_profilers
                          assay_project_arms assay_project_changes assay_project_layouts assay_project_model
                          assay_provenance assay_ranking assay_record assay_replay assay_report
                          assay_runner assay_stats assay_sweeps assay_symbols assay_validation assay_wire)
