# Preloaded into a relay's processes: their clocks stand still while they are stopped, and their waits last that much longer.
assay_preloaded_probe(assay_stopped_clock clock_hooks.cpp deadline_hooks.cpp lag.cpp timeout_hooks.cpp)
target_link_libraries(assay_stopped_clock PRIVATE assay_probe_headers)
