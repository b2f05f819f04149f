# The host's Linux calls: spawning, the launcher, signals, pinning, locks and facts about the machine.
# Apart, because the launcher links nothing else.
assay_part(spawn SOURCES spawn.cpp LINKS Boost::headers Threads::Threads)

assay_part(os HOT EXCEPT spawn.cpp LINKS assay_base assay_launcher_messages assay_observation assay_spawn
                                     assay_tracer_format assay_wire)
target_compile_definitions(assay_os PRIVATE ASSAY_VERSION="${Assay_VERSION}")

add_subdirectory(launcher)
add_subdirectory(tracer)
add_dependencies(assay_os assay_stopped_clock assay_tracer)
