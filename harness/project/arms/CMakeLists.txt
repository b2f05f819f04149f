# Builds both arms like the user's build folder, in Assay's cache. The user's tree is only read.
assay_part(project_arms LINKS assay_base assay_observation assay_os assay_project_layouts assay_project_model
                              assay_provenance assay_provenance_rules assay_runner assay_symbols)

file(GENERATE OUTPUT "${ASSAY_OUTPUT_ROOT}/lib/assay/assay_stable_layout.h"
     INPUT "${Assay_SOURCE_DIR}/cmake/assay_stable_layout.h")
# Its generator expressions are for the project that includes it.
set(script "${Assay_SOURCE_DIR}/cmake/internal/assay_relinkable.cmake")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
file(READ "${script}" text)
string(REPLACE "$<" "$<1:$><" text "${text}")
file(GENERATE OUTPUT "${ASSAY_OUTPUT_ROOT}/lib/assay/assay_relinkable.cmake" CONTENT "${text}")
