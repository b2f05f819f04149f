# What speeding up each target would save, from causal experiments.
assay_part(causal LINKS assay_base assay_gate assay_observation assay_stats)
