# Chains the records of many commits, and finds drift.
assay_part(history LINKS assay_archive assay_base assay_gate assay_record assay_stats)
