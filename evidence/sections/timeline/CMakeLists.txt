# The durations of zones, phases and marks, and the readers of their files.
assay_part(timeline_rules LINKS assay_base assay_gate assay_observation assay_stats)
