# Builds the baseline like the candidate, in Assay's cache. The user's tree is only read.
assay_part(project_arms LINKS assay_base assay_observation assay_os assay_project_model assay_provenance
                              assay_provenance_rules assay_symbols)

file(GENERATE OUTPUT "${ASSAY_OUTPUT_ROOT}/lib/assay/assay_stable_layout.h"
     INPUT "${Assay_SOURCE_DIR}/cmake/assay_stable_layout.h")
