configure_file(build_info.h.in build_info.h @ONLY)

pkg_check_modules(DRIVER_LIBRARIES IMPORTED_TARGET jansson>=2.13 sqlite3>=3.20)
if(NOT DRIVER_LIBRARIES_FOUND)
  message(FATAL_ERROR "twincall needs Jansson and SQLite. On Debian:\n"
                      "  apt-get install libjansson-dev libsqlite3-dev")
endif()

add_executable(twincall
  check.c command.c config.c installation.c list.c main.c options.c replay.c show.c subject.c
  compile/cache.c compile/jobs.c compile/compiler.c compile/failures.c compile/inactive.c compile/link.c
  compile/macros.c compile/suggest.c compile/unseen.c
  report/finding.c report/remarks.c report/report.c report/sanitizer.c report/text.c
  report/verdict.c
  revisions/diff.c revisions/git.c revisions/open.c revisions/revision.c
  search/confirm.c search/evidence.c search/fuzzers.c search/inputs.c search/search.c
  search/worker.c
  sources/candidates.c sources/compile_commands.c sources/flags.c sources/includes.c
  sources/kinds.c sources/outline.c sources/select.c sources/tokens.c sources/unit.c
  sources/watch.c sources/wrapper.c
  store/database.c store/workspace.c
  support/files.c support/interrupt.c support/json.c support/process.c support/strings.c
  support/terminal.c)
target_include_directories(twincall PRIVATE ../pass/check . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(twincall PRIVATE
  twincall_warnings PkgConfig::GLIB PkgConfig::DRIVER_LIBRARIES)
set_target_properties(twincall PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TWINCALL_BINDIR}")

add_library(twincall_guard MODULE clang_guard.c)
target_include_directories(twincall_guard PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(twincall_guard PRIVATE twincall_warnings ${CMAKE_DL_LIBS})
set_target_properties(twincall_guard PROPERTIES
  PREFIX "" OUTPUT_NAME twincall-guard LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
