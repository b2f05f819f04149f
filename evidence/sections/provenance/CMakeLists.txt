# What the facts about source, build and machine mean for a result.
assay_part(provenance_rules LINKS assay_base assay_gate assay_observation)
