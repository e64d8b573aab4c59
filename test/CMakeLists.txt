# Debian ships lit in bin/ for LLVM 22, and as a script under build/ before. Any release's will do.
file(GLOB debian_lits /usr/lib/llvm-*/build/utils/lit)
list(REVERSE debian_lits)
find_program(lit NAMES lit lit.py NO_CACHE NO_DEFAULT_PATH NAMES_PER_DIR
             PATHS "${TWINCALL_LLVM_BINDIR}" "${TWINCALL_LLVM_BINDIR}/../build/utils/lit" ${debian_lits})
if(NOT lit)
  message(WARNING "lit was not found, so the lit tests will fail. On Debian:\n"
                  "  apt-get install llvm-${TWINCALL_LLVM_MAJOR}-tools")
endif()

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${lit}" --verbose "${CMAKE_CURRENT_BINARY_DIR}/lit")

add_subdirectory(unit)
add_subdirectory(fuzz)

# What is built with sanitizers is left out of an ordinary build.
include(ProcessorCount)
ProcessorCount(processors)
add_test(NAME build-sanitized COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}"
                                      --target sanitized --parallel ${processors})
set_tests_properties(build-sanitized PROPERTIES FIXTURES_SETUP sanitized RUN_SERIAL ON)
set_tests_properties(lit PROPERTIES FIXTURES_REQUIRED sanitized)
