# A library of its own, so that no other kind of profile pays for hooks on locks and I/O.
assay_preloaded_probe(assay_causal_probe
  causal_thread.cpp causal_tool.cpp channels.cpp core_time.cpp io_hooks.cpp lock_hooks.cpp mark_hooks.cpp marks.cpp plan.cpp
  records.cpp sites.cpp span_sampler.cpp virtual_clock.cpp wait_hooks.cpp waits.cpp windows.cpp ../preloaded.cpp
  ${probe_objects})
target_link_libraries(assay_causal_probe PRIVATE assay_public_headers)

assay_probe_header(causal assay_causal_marks)
