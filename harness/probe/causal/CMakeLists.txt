# A library of its own, so that no other kind of profile pays for hooks on locks and I/O.
assay_preloaded_probe(assay_causal_probe
  causal_thread.cpp causal_tool.cpp channels.cpp core_time.cpp io_hooks.cpp lock_hooks.cpp mark_hooks.cpp marks.cpp plan.cpp
  records.cpp sites.cpp span_sampler.cpp virtual_clock.cpp wait_hooks.cpp waits.cpp windows.cpp ../preloaded.cpp
  ${probe_objects})

# For <assay/causal.hpp>, which needs no library of ours.
add_library(assay_causal_marks INTERFACE)
add_library(Assay::causal ALIAS assay_causal_marks)
set_target_properties(assay_causal_marks PROPERTIES EXPORT_NAME causal)
target_include_directories(assay_causal_marks INTERFACE "$<BUILD_INTERFACE:${Assay_SOURCE_DIR}/harness/include>")
target_compile_features(assay_causal_marks INTERFACE cxx_std_17)
target_link_libraries(assay_causal_marks INTERFACE ${CMAKE_DL_LIBS})
