pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(Z3 IMPORTED_TARGET z3>=4.8.12)
if(NOT Z3_FOUND)
  message(FATAL_ERROR "twincall needs Z3 4.8.12 or later. On Debian:\n  apt-get install libz3-dev")
endif()

file(GLOB_RECURSE pass_sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(twincall_pass MODULE ${pass_sources} ../runtime/types.c)
target_include_directories(twincall_pass PRIVATE . ../runtime)
target_link_libraries(twincall_pass PRIVATE
  twincall_warnings twincall_llvm PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::Z3)
set_target_properties(twincall_pass PROPERTIES
  PREFIX ""
  OUTPUT_NAME twincall-pass
  LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}"
  C_VISIBILITY_PRESET hidden
  CXX_VISIBILITY_PRESET hidden)
