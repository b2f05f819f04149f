# A library of its own, so that no other kind of profile pays for allocation hooks.
assay_preloaded_probe(assay_heap_probe
  allocator.cpp ledger.cpp malloc_hooks.cpp operator_hooks.cpp recorder.cpp sampling.cpp stack_cache.cpp
  $<TARGET_OBJECTS:assay_probe_core>)
target_compile_options(assay_heap_probe PRIVATE -fsized-deallocation)

# For <assay/heap.hpp>, which needs no library of ours.
add_library(assay_heap_regions INTERFACE)
add_library(Assay::heap ALIAS assay_heap_regions)
set_target_properties(assay_heap_regions PROPERTIES EXPORT_NAME heap)
target_include_directories(assay_heap_regions INTERFACE "$<BUILD_INTERFACE:${Assay_SOURCE_DIR}/harness/include>")
target_compile_features(assay_heap_regions INTERFACE cxx_std_17)
target_link_libraries(assay_heap_regions INTERFACE ${CMAKE_DL_LIBS})
