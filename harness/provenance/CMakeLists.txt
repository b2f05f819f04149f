assay_part(provenance
  SOURCES build.cpp build_model.cpp cgroup.cpp cmake_cache.cpp code_comparison.cpp dependencies.cpp
          elf_tables.cpp file_facts.cpp function_text.cpp git.cpp host.cpp load_monitor.cpp machine_code.cpp
          paths.cpp redaction.cpp source.cpp text_redactor.cpp
  LINKS assay_change assay_process assay_symbols)

assay_part(baseline
  SOURCES baseline.cpp baseline_cache.cpp baseline_case.cpp checkout.cpp cmake_build.cpp debug_copy.cpp
          mirrored_build.cpp mirrored_options.cpp revision.cpp
  LINKS assay_provenance assay_provenance_rules)

file(GENERATE OUTPUT "${ASSAY_OUTPUT_ROOT}/lib/assay/assay_stable_layout.h"
     INPUT "${Assay_SOURCE_DIR}/cmake/assay_stable_layout.h")
