# A library of its own, so that no other kind of profile pays for allocation hooks.
assay_preloaded_probe(assay_heap_probe
  allocator.cpp ledger.cpp malloc_hooks.cpp operator_hooks.cpp recorder.cpp sampling.cpp stack_cache.cpp
  $<TARGET_OBJECTS:assay_probe_core>)
target_compile_options(assay_heap_probe PRIVATE -fsized-deallocation)

assay_probe_header(heap assay_heap_regions)
