assay_part(causal
  SOURCES causal_limitations.cpp causal_sentences.cpp causal_summary.cpp curve.cpp disturbance.cpp
  LINKS assay_observation assay_stats)
