# CTest tests that fail if a patch changes behaviour. Both run twincall at test time, with its own
# clang, so the project's own build stays as it is.

set(TWINCALL_BASE_REVISION HEAD CACHE STRING "The git revision that twincall's tests compare with")

function(_twincall_refuse_strays caller strays lacking_value)
  if(NOT strays STREQUAL "")
    message(FATAL_ERROR "${caller}: unexpected arguments: ${strays}")
  elseif(lacking_value MATCHES "(^|;)(NAME|BASE)(;|$)")
    message(FATAL_ERROR "${caller}: ${CMAKE_MATCH_2} needs a value")
  endif()
endfunction()

# Adds the test `twincall command --base BASE ARGN`, with gate_NAME and gate_BASE of the caller.
function(_twincall_add_test command usual_name)
  if(NOT DEFINED gate_NAME)
    set(gate_NAME "${usual_name}")
  endif()
  if(NOT DEFINED gate_BASE)
    set(gate_BASE "${TWINCALL_BASE_REVISION}")
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 rest "" "" "")
  add_test(NAME "${gate_NAME}" WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
           COMMAND twincall::twincall ${command} --base "${gate_BASE}" ${rest_UNPARSED_ARGUMENTS})
  set_tests_properties("${gate_NAME}" PROPERTIES LABELS twincall)
endfunction()

# twincall_add_check_test(<target>... [NAME <test>] [BASE <revision>] [OPTIONS <option>...])
function(twincall_add_check_test)
  cmake_parse_arguments(PARSE_ARGV 0 gate "" "NAME;BASE" "OPTIONS")
  _twincall_refuse_strays(twincall_add_check_test "" "${gate_KEYWORDS_MISSING_VALUES}")
  if(NOT gate_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "twincall_add_check_test: name the targets whose code is to be checked")
  endif()
  foreach(target IN LISTS gate_UNPARSED_ARGUMENTS)
    if(NOT TARGET "${target}")
      message(FATAL_ERROR "twincall_add_check_test: '${target}' is not a target")
    endif()
    set_target_properties("${target}" PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  endforeach()
  list(GET gate_UNPARSED_ARGUMENTS 0 first)
  _twincall_add_test(check "${first}.check" -p "${CMAKE_BINARY_DIR}" ${gate_OPTIONS})
endfunction()

# The words as one command for the shell.
function(_twincall_shell_command result)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "")
  set(command "")
  foreach(word IN LISTS the_UNPARSED_ARGUMENTS)
    if(NOT word MATCHES "^[A-Za-z0-9_./=+-]+$")
      string(REPLACE "'" "'\\''" word "${word}")
      set(word "'${word}'")
    endif()
    string(APPEND command " ${word}")
  endforeach()
  string(STRIP "${command}" command)
  set(${result} "${command}" PARENT_SCOPE)
endfunction()

# Writes an initial cache with this build's options. It leaves out the choice of tools, and whatever
# would lead a copy back into the real source or build tree.
function(_twincall_write_settings path)
  set(script "")
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    get_property(value CACHE "${name}" PROPERTY VALUE)
    string(FIND "${value}/" "${CMAKE_SOURCE_DIR}/" in_sources)
    string(FIND "${value}/" "${CMAKE_BINARY_DIR}/" in_build)
    if(name MATCHES "^CMAKE_(.*_FLAGS.*|.*_STANDARD|PREFIX_PATH|MAKE_PROGRAM)$" OR
       (NOT name MATCHES "^CMAKE_" AND NOT type MATCHES "INTERNAL|STATIC" AND
        in_sources EQUAL -1 AND in_build EQUAL -1))
      string(REGEX REPLACE "[\\\"$]" "\\\\\\0" value "${value}")
      string(REPLACE UNINITIALIZED STRING type "${type}")
      string(APPEND script "set(\"${name}\" \"${value}\" CACHE ${type} \"\")\n")
    endif()
  endforeach()
  file(WRITE "${path}" "${script}")
endfunction()

# A shell command that builds the target in `folder`, below a copy of the sources.
function(_twincall_build_command result target folder)
  set(settings "${CMAKE_BINARY_DIR}/twincall-settings.cmake")
  _twincall_write_settings("${settings}")
  get_target_property(locator twincall::twincall TWINCALL_LOCATOR)
  _twincall_shell_command(configure "${CMAKE_COMMAND}" -S . -B ${folder} -G "${CMAKE_GENERATOR}"
    -C "${settings}" -DCMAKE_BUILD_TYPE=$<CONFIG> "${locator}" ${gate_CMAKE_ARGS})
  _twincall_shell_command(build "${CMAKE_COMMAND}" --build ${folder} --config $<CONFIG>
    --target "${target}")
  set(${result} "${configure} && ${build}" PARENT_SCOPE)
endfunction()

# twincall_add_shadow_test(<executable> [NAME <test>] [BASE <revision>] [OPTIONS <option>...]
#                          [ARGS <argument>...] [CMAKE_ARGS <argument>...])
function(twincall_add_shadow_test target)
  cmake_parse_arguments(PARSE_ARGV 1 gate "" "NAME;BASE" "OPTIONS;ARGS;CMAKE_ARGS")
  _twincall_refuse_strays(twincall_add_shadow_test "${gate_UNPARSED_ARGUMENTS}"
                          "${gate_KEYWORDS_MISSING_VALUES}")
  set(type "")
  if(TARGET "${target}")
    get_target_property(type "${target}" TYPE)
  endif()
  if(NOT type STREQUAL EXECUTABLE)
    message(FATAL_ERROR "twincall_add_shadow_test: '${target}' is not an executable target. Name "
                        "the test program, or use twincall_add_check_test for a library.")
  endif()
  set(folder twincall-build)
  _twincall_build_command(build "${target}" ${folder})
  # The new side's own configuration says where it put the program.
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/twincall-${target}-$<CONFIG>.path"
       CONTENT "$<TARGET_FILE:${target}>")
  _twincall_add_test(run "${target}.shadow" --build "${build}" ${gate_OPTIONS}
    -- sh -c [[exec "$(cat "$0")" "$@"]] "${folder}/twincall-${target}-$<CONFIG>.path" ${gate_ARGS})
endfunction()
