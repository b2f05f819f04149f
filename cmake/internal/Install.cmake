# What `cmake --install` copies, and the package that find_package(Assay) reads. The result may be moved.
include(CMakePackageConfigHelpers)

# `assay` finds its companions at ../lib/assay, so these folders do not follow GNUInstallDirs.
set(package_folder lib/cmake/Assay)

# Builds what is installed, without the tests and benchmarks.
add_custom_target(assay_package)
add_dependencies(assay_package assay)

install(TARGETS assay EXPORT Assay RUNTIME DESTINATION bin)
install(DIRECTORY "${ASSAY_OUTPUT_ROOT}/lib/assay" DESTINATION lib USE_SOURCE_PERMISSIONS PATTERN *.a EXCLUDE)

# Each is installed under the name of its alias, so that both ways of using Assay give the same names.
foreach(name IN ITEMS callables causal gbench_hooks heap probe timeline)
  get_target_property(library Assay::${name} ALIASED_TARGET)
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${library} EXPORT Assay ARCHIVE DESTINATION lib/assay INCLUDES DESTINATION include)
  add_dependencies(assay_package ${library})
endforeach()
install(DIRECTORY harness/include/assay DESTINATION include)

install(EXPORT Assay NAMESPACE Assay:: FILE AssayTargets.cmake DESTINATION ${package_folder})
install(DIRECTORY cmake/ DESTINATION ${package_folder} PATTERN internal EXCLUDE)
write_basic_package_version_file(AssayConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/internal/AssayConfig.cmake "${Assay_BINARY_DIR}/AssayConfigVersion.cmake"
        DESTINATION ${package_folder})
