assay_part(spawn SOURCES spawn.cpp LINKS Boost::headers Threads::Threads)

assay_part(process
  SOURCES environment.cpp installation.cpp interrupt.cpp tool.cpp
  LINKS assay_spawn assay_support)
target_compile_definitions(assay_process PRIVATE ASSAY_VERSION="${Assay_VERSION}")
