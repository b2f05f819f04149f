# From pairs to a verdict, under a named edition of the rules. It writes no prose.
assay_part(gate HOT LINKS assay_base assay_observation assay_stats)
