assay_part(provenance
  SOURCES build.cpp build_model.cpp cgroup.cpp cmake_cache.cpp dependencies.cpp elf_file.cpp file_facts.cpp
          git.cpp host.cpp load_monitor.cpp paths.cpp redaction.cpp source.cpp text_redactor.cpp
  LINKS assay_observation assay_process assay_dep::libdw)

assay_part(baseline
  SOURCES baseline.cpp baseline_cache.cpp baseline_case.cpp checkout.cpp cmake_build.cpp mirrored_build.cpp
          mirrored_options.cpp revision.cpp
  LINKS assay_provenance assay_provenance_rules)
