# Describes programs and sources, and redacts. It builds nothing.
assay_part(provenance LINKS assay_base assay_change assay_cpu assay_observation assay_os assay_project_model
                            assay_symbols assay_dep::libdw)
