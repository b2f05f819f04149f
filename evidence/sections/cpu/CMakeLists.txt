# Where the samples of a CPU profile fell, and what the profile leaves open.
assay_part(cpu HOT LINKS assay_base assay_gate assay_observation assay_stats)
