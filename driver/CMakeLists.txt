configure_file(build_info.h.in build_info.h @ONLY)

add_executable(twincall command.c config.c installation.c main.c)
target_include_directories(twincall PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(twincall PRIVATE twincall_warnings PkgConfig::GLIB)
set_target_properties(twincall PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${TWINCALL_BINDIR}")

add_library(twincall_guard MODULE clang_guard.c)
target_include_directories(twincall_guard PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(twincall_guard PRIVATE twincall_warnings ${CMAKE_DL_LIBS})
set_target_properties(twincall_guard PROPERTIES
  PREFIX "" OUTPUT_NAME twincall-guard LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
