# One archive with the whole runtime, so that a worker needs nothing else at run time.
add_library(twincall_worker STATIC
  approach.c arguments.c blocks.c callbacks.c causes.c chance.c crashes.c decode.c events.c
  execute.c expectations.c fields.c findings.c focus.c fuzzer.c globals.c handed.c harness.c
  ignores.c input.c invariants.c judge.c leaks.c literals.c mirror.c own_models.c ownership.c
  picking.c prelude.c proposals.c sequences.c shrink.c sides.c state.c tally.c values.c witness.c
  world.c
  $<TARGET_OBJECTS:twincall_rt_objects>)
target_include_directories(twincall_worker PRIVATE ..)
target_link_libraries(twincall_worker PRIVATE twincall_warnings)
target_compile_definitions(twincall_worker PRIVATE "${symbolizer_definition}")
set_target_properties(twincall_worker PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
