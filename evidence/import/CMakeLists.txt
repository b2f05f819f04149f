assay_part(import SOURCES gbench_json.cpp LINKS assay_observation)
