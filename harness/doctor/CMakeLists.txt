assay_part(doctor SOURCES examination.cpp findings.cpp LINKS assay_profilers assay_provenance)
