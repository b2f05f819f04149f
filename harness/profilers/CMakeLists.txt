# From the probe's traces to profiles, a subfolder for each kind.
assay_part(profilers LINKS assay_base assay_causal assay_cpu assay_heap assay_observation assay_os assay_runner
                           assay_stats assay_symbols assay_timeline_rules assay_wire Threads::Threads)
add_dependencies(assay_profilers assay_probe assay_causal_probe assay_heap_probe assay_sample_trial)

add_subdirectory(symbols)
# The timers are a library of their own before glibc 2.34.
target_link_libraries(assay_profilers PRIVATE rt)
