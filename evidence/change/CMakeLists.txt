assay_part(change
  SOURCES change_attribution.cpp change_text.cpp charging.cpp
  LINKS assay_profile)
