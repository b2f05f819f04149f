# Puts alternatives in order, from the records of the experiments between them.
assay_part(ranking LINKS assay_base assay_gate assay_observation assay_record assay_stats assay_sweeps)
