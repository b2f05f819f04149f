# Chains the records of many commits, and finds drift.
assay_part(history LINKS assay_archive assay_base assay_gate assay_observation assay_record assay_stats)
