# Debian ships lit in bin/ for LLVM 22, and as a script under build/ for 19.
find_program(lit NAMES lit lit.py NO_CACHE NO_DEFAULT_PATH
             PATHS "${TWINCALL_LLVM_BINDIR}" "${TWINCALL_LLVM_BINDIR}/../build/utils/lit")
if(NOT lit)
  message(WARNING "lit was not found, so the lit tests will fail. On Debian:\n"
                  "  apt-get install llvm-${TWINCALL_LLVM_MAJOR}-tools")
endif()

configure_file(lit/lit.site.cfg.py.in lit/lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${lit}" --verbose "${CMAKE_CURRENT_BINARY_DIR}/lit")

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/unit/CMakeLists.txt")
  add_subdirectory(unit)
endif()
