# What `cmake --install` copies, and the package that find_package(Assay) reads. The result may be moved.
include(CMakePackageConfigHelpers)

# `assay` finds its companions at ../lib/assay, so these folders do not follow GNUInstallDirs.
set(package_folder lib/cmake/Assay)

# Builds what is installed, without the tests and benchmarks.
add_custom_target(assay_package)
add_dependencies(assay_package assay)

# Libraries from outside the system's folders are found again after installing.
set_target_properties(assay PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS assay EXPORT Assay RUNTIME DESTINATION bin)
# As plain files, so that --strip leaves them the debug information that profiles read.
set(readable OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
install(DIRECTORY "${ASSAY_OUTPUT_ROOT}/lib/assay" DESTINATION lib
        FILE_PERMISSIONS ${readable} OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE
        REGEX "[.](a|cmake|cpp|h|hpp|json)$" PERMISSIONS ${readable})

# Each is installed under the name of its alias, so that both ways of using Assay give the same names.
foreach(name IN LISTS ASSAY_PUBLIC_LIBRARIES)
  get_target_property(library Assay::${name} ALIASED_TARGET)
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${library} EXPORT Assay ARCHIVE DESTINATION lib/assay INCLUDES DESTINATION include)
  add_dependencies(assay_package ${library})
endforeach()
install(DIRECTORY harness/guest/include/assay DESTINATION include)

install(EXPORT Assay NAMESPACE Assay:: FILE AssayTargets.cmake DESTINATION ${package_folder})
install(DIRECTORY cmake/ DESTINATION ${package_folder} PATTERN internal EXCLUDE)
# A build for another system, of any word size, finds it too, and gets the stand-ins.
write_basic_package_version_file(AssayConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/internal/AssayConfig.cmake "${Assay_BINARY_DIR}/AssayConfigVersion.cmake"
        DESTINATION ${package_folder})

install(FILES README.md DESTINATION share/doc/assay)
install(DIRECTORY docs DESTINATION share/doc/assay)
install(DIRECTORY schemas DESTINATION share/assay FILES_MATCHING PATTERN *.schema.json)

# Installs what `assay <argument>...` prints as share/<path>.
function(assay_install_output path)
  set(file "${Assay_BINARY_DIR}/share/${path}")
  cmake_path(GET path PARENT_PATH folder)
  add_custom_command(OUTPUT "${file}" DEPENDS assay VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${Assay_BINARY_DIR}/share/${folder}"
    COMMAND assay ${ARGN} > "${file}")
  target_sources(assay_shell_files PRIVATE "${file}")
  install(FILES "${file}" DESTINATION "share/${folder}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_target(assay_shell_files ALL)
  add_dependencies(assay_package assay_shell_files)
  assay_install_output(man/man1/assay.1 man-page)
  assay_install_output(bash-completion/completions/assay completion bash)
  assay_install_output(zsh/site-functions/_assay completion zsh)
  assay_install_output(fish/vendor_completions.d/assay.fish completion fish)
endif()
