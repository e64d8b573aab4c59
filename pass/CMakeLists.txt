pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(twincall_pass MODULE
  barriers.c base.c binding.c bridge.cpp bridge_debug_info.cpp calls.c casts.c changes.c hooks.c ir.c
  layouts.c libc_names.c linking.c local_pointers.c locals.c marks.c pairing.c pass.c plain_code.c plugin.cpp
  sanitizers.c shape.c shim.c signatures.c tables.c thunks.c twin.c type_table.c unit.c
  run/account.c run/plan.c run/targets.c run/tests.c
  ../runtime/types.c)
add_subdirectory(check)
target_include_directories(twincall_pass PRIVATE . ../runtime)
target_link_libraries(twincall_pass PRIVATE
  twincall_warnings twincall_llvm PkgConfig::GLIB PkgConfig::JANSSON)
set_target_properties(twincall_pass PROPERTIES
  PREFIX ""
  OUTPUT_NAME twincall-pass
  LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}"
  C_VISIBILITY_PRESET hidden
  CXX_VISIBILITY_PRESET hidden)
