# What a heap profile shows: its views, metrics and growth.
assay_part(heap LINKS assay_base assay_change assay_cpu assay_gate assay_observation)
