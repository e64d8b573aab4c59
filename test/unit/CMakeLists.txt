# Each test is one program, linked with only the runtime's files that it exercises.
set(runtime "${PROJECT_SOURCE_DIR}/runtime")

function(unit_test name)
  list(TRANSFORM ARGN PREPEND "${runtime}/")
  add_executable(${name}_test ${name}_test.c ${ARGN})
  target_include_directories(${name}_test PRIVATE "${runtime}")
  target_link_libraries(${name}_test PRIVATE twincall_warnings twincall_any_glibc m pthread)
  # A file may hold other functions, which need the rest of the runtime.
  target_compile_options(${name}_test PRIVATE -ffunction-sections)
  target_link_options(${name}_test PRIVATE LINKER:--gc-sections)
  add_test(NAME unit-${name} COMMAND ${name}_test)
endfunction()

unit_test(floats compare/values.c support/memory.c)
unit_test(journal core/journal/journal.c core/journal/sse2.c core/journal/avx512.c
          support/memory.c)
unit_test(memory support/memory.c)
unit_test(options support/options.c support/text.c)
unit_test(path compare/path.c support/memory.c support/text.c)
unit_test(schedule ../driver/search/schedule.c)
target_include_directories(schedule_test PRIVATE "${PROJECT_SOURCE_DIR}/driver")
unit_test(text support/text.c)
