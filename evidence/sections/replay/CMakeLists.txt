# Whether a second measurement reproduces the first.
assay_part(replay LINKS assay_base assay_observation assay_stats)
