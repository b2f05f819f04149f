assay_part(arguments SOURCES parse_arguments.cpp LINKS assay_support CLI11::CLI11)
# Parsing runs once, and CLI11 takes three times as long to compile when optimised.
target_compile_options(assay_arguments PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/parse_arguments[.]cpp$")
add_executable(assay ${sources})
assay_own_code(assay)
target_link_libraries(assay PRIVATE assay_arguments assay_audit assay_doctor assay_import assay_report assay_workflow)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ASSAY_OUTPUT_ROOT}/bin")
add_executable(Assay::assay ALIAS assay)
