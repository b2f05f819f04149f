# Which functions account for a change in time, from the profiles of both arms.
assay_part(change LINKS assay_base assay_cpu assay_gate assay_observation assay_stats)
