configure_file(build_info.h.in build_info.h @ONLY)
include(formats/style.cmake)

pkg_check_modules(DRIVER_LIBRARIES IMPORTED_TARGET GLOBAL jansson>=2.13 sqlite3>=3.24
                  libseccomp>=2.5)
if(NOT DRIVER_LIBRARIES_FOUND)
  message(FATAL_ERROR "twincall needs Jansson, SQLite and libseccomp. On Debian:\n"
                      "  apt-get install libjansson-dev libsqlite3-dev libseccomp-dev")
endif()

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM driver_sources "${CMAKE_CURRENT_SOURCE_DIR}/clang_guard.c")
add_executable(twincall ${driver_sources})
# The root is for the two headers that it shares with the plugin.
target_include_directories(twincall PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}")
target_link_libraries(twincall PRIVATE
  twincall_warnings PkgConfig::GLIB PkgConfig::DRIVER_LIBRARIES m)
set_target_properties(twincall PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TWINCALL_BINDIR}")

add_library(twincall_guard MODULE clang_guard.c)
target_include_directories(twincall_guard PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(twincall_guard PRIVATE twincall_warnings ${CMAKE_DL_LIBS})
set_target_properties(twincall_guard PROPERTIES
  PREFIX "" OUTPUT_NAME twincall-guard LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
