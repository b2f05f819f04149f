# The ground-truth workloads of `assay validate`, which finds them in lib/assay/truth/. The sources go there too:
# they say on which line each target is.
set(folder "${ASSAY_OUTPUT_ROOT}/lib/assay/truth")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB manifests CONFIGURE_DEPENDS *.json)
file(GLOB headers CONFIGURE_DEPENDS *.hpp)

add_custom_target(assay_truth_files
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${manifests} ${sources} ${headers} "${folder}" VERBATIM)

list(FILTER sources EXCLUDE REGEX "/digest[.]cpp$")
add_executable(assay_truth ${sources})
add_library(assay_truth_digest SHARED digest.cpp)
foreach(target assay_truth assay_truth_digest)
  assay_own_code(${target})
  target_compile_options(${target} PRIVATE -O2 "-ffile-prefix-map=${Assay_SOURCE_DIR}=.")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}"
                                             DEBUG_POSTFIX "" INTERPROCEDURAL_OPTIMIZATION OFF)
endforeach()
target_compile_options(assay_truth PRIVATE -g)
target_compile_options(assay_truth_digest PRIVATE -g0)
target_link_libraries(assay_truth PRIVATE assay_truth_digest Assay::causal assay_timeline Threads::Threads)
set_target_properties(assay_truth PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
add_dependencies(assay_truth assay_truth_files)
add_dependencies(assay assay_truth)
