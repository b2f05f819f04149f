# From words to requests, one subcommand a file.

assay_part(arguments SOURCES parse_arguments.cpp LINKS assay_base CLI11::CLI11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/parse_arguments[.]cpp$")
add_executable(assay ${sources})
assay_own_code(assay)
assay_quick_to_compile(assay)
target_link_libraries(assay PRIVATE assay_archive assay_arguments assay_base assay_formats assay_gate assay_history
                                    assay_html assay_import assay_observation assay_os assay_project_arms
                                    assay_project_layouts assay_project_model assay_provenance assay_ranking
                                    assay_record assay_report assay_runner assay_sweeps assay_validation assay_wire
                                    assay_workflow assay_ci assay_starter)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ASSAY_OUTPUT_ROOT}/bin")
add_executable(Assay::assay ALIAS assay)
