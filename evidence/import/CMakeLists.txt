# Reads other tools' results as observations.
assay_part(import LINKS assay_base assay_observation assay_record assay_stats assay_timeline_rules EXPAT::EXPAT)
