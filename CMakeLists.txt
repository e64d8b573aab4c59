cmake_minimum_required(VERSION 3.20)
project(twincall VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

include(cmake/llvm.cmake)

find_package(PkgConfig)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(GLIB IMPORTED_TARGET glib-2.0>=2.68)
endif()
if(NOT GLIB_FOUND)
  message(FATAL_ERROR "twincall needs pkg-config and GLib 2.68 or later. On Debian:\n"
                      "  apt-get install pkgconf libglib2.0-dev")
endif()

add_library(twincall_warnings INTERFACE)
target_compile_options(twincall_warnings INTERFACE -Wall -Wextra -Werror)
target_compile_definitions(twincall_warnings INTERFACE _GNU_SOURCE)

# The build tree is laid out like an installation: the command finds the rest from its own place.
set(TWINCALL_BINDIR "${PROJECT_BINARY_DIR}/bin")
set(TWINCALL_LIBDIR "${PROJECT_BINARY_DIR}/lib/twincall")
set(TWINCALL_INCLUDEDIR "${PROJECT_BINARY_DIR}/include")
configure_file(runtime/include/twincall.h "${TWINCALL_INCLUDEDIR}/twincall.h" COPYONLY)

enable_testing()
add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(driver)
add_subdirectory(test)
