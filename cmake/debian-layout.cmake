# CPack runs this on the staged files, to put them where Debian looks.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
configure_file("${share}/doc/twincall/LICENSE" "${share}/doc/twincall/copyright" COPYONLY)
execute_process(COMMAND gzip -9n "${share}/man/man1/twincall.1" COMMAND_ERROR_IS_FATAL ANY)
