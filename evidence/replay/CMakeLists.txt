assay_part(replay SOURCES changed_facts.cpp replay.cpp LINKS assay_observation assay_stats)
