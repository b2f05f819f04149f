# Assembles a record and a suite from the gate and the sections, and words them from the catalogue.
assay_part(record LINKS assay_base assay_causal assay_change assay_cpu assay_gate assay_heap assay_observation
                        assay_provenance_rules assay_reach assay_replay assay_stats assay_timeline_rules)
