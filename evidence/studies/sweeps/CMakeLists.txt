# Parameters, and curves along them: who wins where, how they grow, and whether a change altered that.
assay_part(sweeps LINKS assay_base assay_observation assay_record assay_stats)
