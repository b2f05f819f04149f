assay_part(profilers
  SOURCES attachment.cpp cpu_profiler.cpp cpu_samples.cpp profiler.cpp sampler_choice.cpp sampler_support.cpp
          trace_file.cpp
          causal_code_targets.cpp causal_names.cpp causal_profiler.cpp causal_schedule.cpp causal_sites.cpp
          causal_targets.cpp causal_traces.cpp causal_waits.cpp
          heap_profiler.cpp heap_trace.cpp timeline_collector.cpp timeline_journal.cpp
  LINKS assay_causal assay_heap assay_process assay_profile assay_stats assay_symbols assay_timeline_rules
        Threads::Threads)
add_dependencies(assay_profilers assay_probe assay_causal_probe assay_heap_probe)
