# Links both arms again and again, so that each function has the same random address in both.
assay_part(project_layouts HOT LINKS assay_base assay_observation assay_os assay_provenance assay_runner assay_stats
                                     assay_symbols assay_wire)
add_dependencies(assay_project_layouts assay_gbench_hooks assay_heap_offset)
