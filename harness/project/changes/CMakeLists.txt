# Which functions, data and files differ between the arms. It runs none of their code.
assay_part(project_changes HOT LINKS assay_base assay_observation assay_os assay_project_arms assay_project_layouts
                                     assay_project_model assay_provenance assay_provenance_rules assay_symbols
                                     assay_dep::libdw)
