# Whether a second measurement reproduces the first.
assay_part(replay LINKS assay_base assay_cpu assay_gate assay_observation assay_stats)
