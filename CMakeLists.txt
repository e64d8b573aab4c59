cmake_minimum_required(VERSION 3.20)

# Under add_subdirectory or FetchContent, twincall gets a build of its own.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/embedded.cmake")
  return()
endif()

project(twincall VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Show what a patch to a C program really changed")
option(TWINCALL_DEVELOP "Build twincall's tests, and treat warnings as errors" ON)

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
target_compile_options(twincall_warnings INTERFACE
  -Wall -Wextra $<$<BOOL:${TWINCALL_DEVELOP}>:-Werror>)
target_compile_definitions(twincall_warnings INTERFACE _GNU_SOURCE)

# No binary names the checkout or the build tree. The stand-in is absolute, since the worker takes
# a stack frame with a relative path for the user's. gcc hands only the second flag to the assembler.
foreach(map IN ITEMS "${PROJECT_SOURCE_DIR}=/twincall.src" "${PROJECT_BINARY_DIR}=/twincall.build")
  add_compile_options("-ffile-prefix-map=${map}" "-fdebug-prefix-map=${map}")
endforeach()

# The build tree is laid out like an installation: the command finds the rest from its own place.
set(TWINCALL_BINDIR "${PROJECT_BINARY_DIR}/bin")
set(TWINCALL_LIBDIR "${PROJECT_BINARY_DIR}/lib/twincall")
set(TWINCALL_INCLUDEDIR "${PROJECT_BINARY_DIR}/include")
configure_file(runtime/include/twincall.h "${TWINCALL_INCLUDEDIR}/twincall.h" COPYONLY)
configure_file(runtime/include/twincall_templates.h "${TWINCALL_INCLUDEDIR}/twincall_templates.h"
               COPYONLY)

add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(driver)
include(cmake/install.cmake)
include(cmake/debian.cmake)
if(TWINCALL_DEVELOP)
  enable_testing()
  add_subdirectory(test)
endif()
