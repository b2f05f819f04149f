# Shows evidence to people and to other tools, one format a file. Nothing here is stored in a record.

assay_part(report LINKS assay_archive assay_base assay_causal assay_change assay_cpu assay_gate assay_heap
                        assay_history assay_observation assay_ranking assay_record assay_stats assay_sweeps
                        assay_timeline_rules ZLIB::ZLIB assay_dep::protozero)

add_subdirectory(formats)
add_subdirectory(html)
