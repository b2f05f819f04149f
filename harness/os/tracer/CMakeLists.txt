# A program that becomes a workload, and notes which functions it runs and which files it uses.

add_library(assay_tracer_format INTERFACE)

add_executable(assay_tracer main.cpp file_calls.cpp log.cpp traps.cpp)
assay_own_code(assay_tracer)
target_link_libraries(assay_tracer PRIVATE assay_base)
set_target_properties(assay_tracer PROPERTIES OUTPUT_NAME assay-tracer)
assay_companion(assay_tracer)
