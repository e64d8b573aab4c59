# find_package(twincall). docs/install.md describes the targets and functions.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(twincall_FOUND FALSE)
  set(twincall_NOT_FOUND_MESSAGE "twincall needs CMake 3.20 or later")
  return()
endif()

# Through links, since /lib leads to /usr/lib but there is no /include.
get_filename_component(_twincall_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_twincall_prefix "${_twincall_prefix}/../../.." ABSOLUTE)

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/twincall-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/twincall-gates.cmake")
cmake_policy(POP)

_twincall_import("${_twincall_prefix}" "${_twincall_prefix}/include"
                 "-Dtwincall_DIR=${CMAKE_CURRENT_LIST_DIR}")
unset(_twincall_prefix)
