# Chooses the LLVM to build for, and defines:
#   TWINCALL_LLVM_MAJOR, TWINCALL_LLVM_FULL_VERSION, TWINCALL_LLVM_BINDIR
#   twincall_llvm   headers and flags for code that clang loads
#
# This asks llvm-config, because LLVM's CMake package insists on libraries and tools that a plugin
# never uses.

set(TWINCALL_SUPPORTED_LLVMS 19 22 21 20) # in order of preference
set(TWINCALL_LLVM_VERSION "" CACHE STRING "LLVM major version; empty takes the first one found")

function(twincall_ask_llvm_config result llvm_config question)
  execute_process(COMMAND "${llvm_config}" ${question}
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Sets result to the llvm-config of an LLVM with this major, its headers and its clang, or to "".
function(twincall_find_llvm_config result major)
  set(${result} "" PARENT_SCOPE)
  find_program(llvm_config NAMES llvm-config-${major} llvm-config NO_CACHE)
  if(NOT llvm_config)
    return()
  endif()
  twincall_ask_llvm_config(version "${llvm_config}" --version)
  twincall_ask_llvm_config(bindir "${llvm_config}" --bindir)
  twincall_ask_llvm_config(includedir "${llvm_config}" --includedir)
  if(version MATCHES "^${major}\\." AND EXISTS "${bindir}/clang"
     AND EXISTS "${includedir}/llvm-c/Core.h")
    set(${result} "${llvm_config}" PARENT_SCOPE)
  endif()
endfunction()

function(twincall_add_llvm_target llvm_config)
  twincall_ask_llvm_config(includedir "${llvm_config}" --includedir)
  twincall_ask_llvm_config(cppflags "${llvm_config}" --cppflags)
  twincall_ask_llvm_config(has_rtti "${llvm_config}" --has-rtti)
  separate_arguments(definitions UNIX_COMMAND "${cppflags}")
  list(FILTER definitions INCLUDE REGEX "^-D")

  # Nothing is linked: a plugin takes LLVM's symbols from the clang that loads it.
  add_library(twincall_llvm INTERFACE)
  target_include_directories(twincall_llvm SYSTEM INTERFACE "${includedir}")
  target_compile_definitions(twincall_llvm INTERFACE ${definitions})
  if(NOT has_rtti)
    target_compile_options(twincall_llvm INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
  endif()
endfunction()

function(twincall_choose_llvm)
  set(candidates ${TWINCALL_SUPPORTED_LLVMS})
  if(TWINCALL_LLVM_VERSION IN_LIST TWINCALL_SUPPORTED_LLVMS)
    set(candidates ${TWINCALL_LLVM_VERSION})
  elseif(NOT TWINCALL_LLVM_VERSION STREQUAL "")
    list(JOIN TWINCALL_SUPPORTED_LLVMS " or " supported)
    message(FATAL_ERROR "TWINCALL_LLVM_VERSION is '${TWINCALL_LLVM_VERSION}'; use ${supported}.")
  endif()

  foreach(major IN LISTS candidates)
    twincall_find_llvm_config(found ${major})
    if(found)
      twincall_ask_llvm_config(version "${found}" --version)
      twincall_ask_llvm_config(bindir "${found}" --bindir)
      message(STATUS "Building for LLVM ${version} in ${bindir}")
      twincall_add_llvm_target("${found}")
      set(TWINCALL_LLVM_MAJOR ${major} PARENT_SCOPE)
      set(TWINCALL_LLVM_FULL_VERSION ${version} PARENT_SCOPE)
      set(TWINCALL_LLVM_BINDIR "${bindir}" PARENT_SCOPE)
      return()
    endif()
  endforeach()

  list(JOIN candidates " or " wanted)
  list(GET candidates 0 n)
  message(FATAL_ERROR "Found no LLVM ${wanted} with both clang and headers. On Debian:\n"
          "  apt-get install clang-${n} llvm-${n}-dev llvm-${n}-tools libclang-rt-${n}-dev\n"
          "For an LLVM outside PATH, add its prefix to CMAKE_PREFIX_PATH.")
endfunction()

twincall_choose_llvm()
