enable_language(ASM)

add_library(twincall_rt_objects OBJECT
  endings.c exceptions.c heap.c imports.c journal.c machine.S memory.c options.c output.c registry.c
  replay.c report.c side.c signals.c stack_trace.c summary.c text.c thread.c types.c
  compare/bytes.c compare/extents.c compare/pairs.c compare/path.c compare/values.c compare/walk.c
  shadow/call.c shadow/constants.c shadow/coverage.c shadow/events.c shadow/explain.c
  shadow/invariants.c shadow/locate.c shadow/ownership.c shadow/suspects.c shadow/view.c)
target_include_directories(twincall_rt_objects PUBLIC .)
target_link_libraries(twincall_rt_objects PRIVATE twincall_warnings)
set(symbolizer_definition TWINCALL_SYMBOLIZER="${TWINCALL_LLVM_BINDIR}/llvm-symbolizer")
target_compile_definitions(twincall_rt_objects PRIVATE "${symbolizer_definition}")
set_target_properties(twincall_rt_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
target_compile_options(twincall_rt_objects PRIVATE -fno-plt)
add_subdirectory(libc)
add_subdirectory(worker)

# Shared, so that the program and all its libraries use one registry. It is never unloaded, since it
# holds signal and exit handlers, and it binds at once, since it runs on small and foreign stacks.
add_library(twincall_rt SHARED)
target_link_libraries(twincall_rt PRIVATE twincall_rt_objects m)
target_link_options(twincall_rt PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
set_target_properties(twincall_rt PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
