assay_part(causal
  SOURCES causal_limitations.cpp causal_sentences.cpp causal_summary.cpp curve.cpp
  LINKS assay_observation Boost::headers)
