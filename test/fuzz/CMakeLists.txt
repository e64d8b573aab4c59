# A libFuzzer target for each of our parsers, and from the same objects the command itself with ASan
# and UBSan. They need clang, whatever builds the rest. scripts/fuzz runs the targets for longer.
set(CMAKE_C_COMPILER "${TWINCALL_LLVM_BINDIR}/clang")
set(CMAKE_CXX_COMPILER "${TWINCALL_LLVM_BINDIR}/clang++")
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
add_compile_options(-O1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                    -ffunction-sections)
add_link_options(-fsanitize=address,undefined LINKER:--gc-sections)
link_libraries(twincall_warnings PkgConfig::GLIB PkgConfig::DRIVER_LIBRARIES m)
include_directories("$<TARGET_PROPERTY:twincall,INCLUDE_DIRECTORIES>"
                    "${PROJECT_SOURCE_DIR}/runtime")

# These are left out of compile_commands.json, or the linter would check each file twice.
function(sanitized_library name folder)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/${folder}/" REGEX "^[^/]")
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${name} BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/${folder}")
endfunction()

get_target_property(driver_sources twincall SOURCES)
sanitized_library(sanitized_driver driver ${driver_sources})
file(GLOB program_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/worker/input/*.c"
                                            "${PROJECT_SOURCE_DIR}/runtime/worker/program/*.c")
sanitized_library(sanitized_runtime runtime support/memory.c support/options.c support/text.c types.c
                  compare/values.c worker/plan.c worker/calls/picking.c worker/search/chance.c
                  worker/search/fields.c worker/search/pieces.c worker/search/seeds.c
                  worker/search/sequences.c worker/search/text.c worker/search/sizes.c
                  worker/search/means.c support/excerpt.c ${program_sources})
sanitized_library(sanitized_base pass revisions/base.c)
target_link_libraries(sanitized_base PUBLIC twincall_llvm)

# Beside bin/, so that it finds the plugin and the runtime.
add_executable(sanitized_command support/exit_status.c)
target_link_libraries(sanitized_command PRIVATE sanitized_driver)
set_target_properties(sanitized_command PROPERTIES
  OUTPUT_NAME twincall RUNTIME_OUTPUT_DIRECTORY "${TWINCALL_BINDIR}-sanitized")
add_custom_target(sanitized DEPENDS sanitized_command)

add_library(fuzz_support OBJECT support/fuzz.c)
add_library(json_mutator OBJECT support/json_mutator.c)
add_library(sample_plan OBJECT support/sample_plan.c)
target_include_directories(sample_plan BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/runtime")

function(fuzz_target name runs)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} fuzz_support sanitized_driver sanitized_runtime)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(sanitized fuzz_${name})
  add_test(NAME fuzz-${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/support/run"
                                     "$<TARGET_FILE:fuzz_${name}>" -seed=1 -runs=${runs})
  set_tests_properties(fuzz-${name} PROPERTIES FIXTURES_REQUIRED sanitized)
endfunction()

fuzz_target(acceptances 300 json_mutator)
fuzz_target(base_index 2000)
fuzz_target(calls 1000 sample_plan)
fuzz_target(command_line 2000)
fuzz_target(diff 2000)
fuzz_target(events 2000)
fuzz_target(mutation 100 sample_plan)
fuzz_target(program 2000 sample_plan)
fuzz_target(proposals 1000 json_mutator sample_plan)
fuzz_target(report 300 json_mutator)
fuzz_target(runtime_options 10000)
fuzz_target(source 2000)
fuzz_target(witness 1000 json_mutator)
target_include_directories(fuzz_mutation BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/runtime")

# The rest of the plugin is taken as it is. It gets from libLLVM what it otherwise gets from clang.
add_library(plain_pass STATIC "$<FILTER:$<TARGET_OBJECTS:twincall_pass>,EXCLUDE,/base\\.c\\.o$>")
set_target_properties(plain_pass PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(plain_pass twincall_pass)
target_include_directories(fuzz_base_index BEFORE PRIVATE "${PROJECT_SOURCE_DIR}/pass")
target_link_directories(fuzz_base_index PRIVATE "${TWINCALL_LLVM_BINDIR}/../lib")
target_link_libraries(fuzz_base_index PRIVATE sanitized_base plain_pass LLVM)
