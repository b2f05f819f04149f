# Run by CPack on the staged files, before it packs them.

if(CPACK_GENERATOR STREQUAL "TGZ")
  file(COPY_FILE "${CMAKE_CURRENT_LIST_DIR}/ArchiveLists.cmake" "${CPACK_TEMPORARY_DIRECTORY}/CMakeLists.txt")
endif()

# Folders would otherwise keep the umask of whoever runs CPack.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS "${share}/man/man1/assay.1")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  execute_process(COMMAND gzip -9n "${share}/man/man1/assay.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
