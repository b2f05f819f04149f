assay_part(arguments SOURCES parse_arguments.cpp LINKS assay_support CLI11::CLI11)
# Parsing runs once, and CLI11 takes three times as long to compile when optimised.
target_compile_options(assay_arguments PRIVATE -O0)

file(GLOB commands CONFIGURE_DEPENDS *_command.cpp)
add_executable(assay main.cpp subcommands.cpp ${commands})
assay_own_code(assay)
target_link_libraries(assay PRIVATE assay_arguments assay_process assay_record)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${Assay_BINARY_DIR}/bin>")
add_executable(Assay::assay ALIAS assay)
