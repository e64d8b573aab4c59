# CPack runs this on the staged files, to put them where Debian looks.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
configure_file("${share}/doc/twincall/LICENSE" "${share}/doc/twincall/copyright" COPYONLY)
execute_process(COMMAND gzip -9n "${share}/man/man1/twincall.1" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${share}/doc/twincall/LICENSE")
configure_file("${CMAKE_CURRENT_LIST_DIR}/lintian-overrides" "${share}/lintian/overrides/twincall"
               COPYONLY NO_SOURCE_PERMISSIONS)

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${share}/doc/twincall/changelog"
     "twincall (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * CHANGELOG.md lists the changes.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
execute_process(COMMAND gzip -9n "${share}/doc/twincall/changelog" COMMAND_ERROR_IS_FATAL ANY)
