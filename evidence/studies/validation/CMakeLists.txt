# Holds the profilers' findings against workloads whose truth is known.
assay_part(validation LINKS assay_base assay_causal assay_observation assay_record assay_stats)
