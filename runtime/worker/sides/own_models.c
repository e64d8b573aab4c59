/* Models that only a worker has. In a shadow build the program must get the real functions, which
 * really throw, open a stream or register an exit handler. */
#include "libc/given.h"
#include "sides.h"

#include <stdio.h>
#include <string.h>

#define REAL(name) __asm__(name) __attribute__((weak, visibility("default")))

/* A standard exception is a vtable pointer and a shared message. One of each type is constructed
 * and never destroyed. Bytewise copies of it are thrown, so they need no destructor. */
struct standard_exception {
  void *words[2];
};

static _Noreturn void throw_copy(struct standard_exception *original,
                                 void (*construct)(void *, const char *), void *type,
                                 const char *message) {
  if (!original->words[0])
    construct(original, message);
  void *copy =
      ((void *(*)(size_t))tc_exception_model("__cxa_allocate_exception"))(sizeof *original);
  tc_will_write(copy, sizeof *original);
  memcpy(copy, original, sizeof *original);
  ((void (*)(void *, void *, void *))tc_exception_model("__cxa_throw"))(copy, type, NULL);
  __builtin_unreachable();
}

#define DEFINE_THROWER(name, mangled)                                                              \
  void real_construct_##name(void *, const char *) REAL("_ZNSt" mangled "C1EPKc");                 \
  extern char real_type_##name[] REAL("_ZTISt" mangled);                                           \
  static void throw_##name(void) {                                                                 \
    static struct standard_exception original;                                                     \
    throw_copy(&original, real_construct_##name, real_type_##name, #name);                         \
  }

DEFINE_THROWER(logic_error, "11logic_error")
DEFINE_THROWER(length_error, "12length_error")
DEFINE_THROWER(out_of_range, "12out_of_range")
DEFINE_THROWER(invalid_argument, "16invalid_argument")

/* For __cxa_atexit, since the journal restores variables and they need no destructor; and for
 * ios_base::Init, since the C++ streams are set up already. */
static int do_nothing(void) {
  return 0;
}

/* fmemopen for reading, which harnesses use to pass their bytes to a parser that takes a FILE. */
static FILE *open_memory(void *bytes, size_t size, const char *mode) {
  if (*mode != 'r' || strchr(mode, '+') || !bytes)
    tc_give_up("calls fmemopen for writing, which twincall cannot see into");
  FILE *file = TC_LIBC(tmpfile)();
  if (file) {
    TC_LIBC(fwrite)(bytes, 1, size, file);
    TC_LIBC(rewind)(file);
  }
  return file;
}

#define EACH_MODEL(X)                                                                              \
  X(at_exit, "__cxa_atexit", (tc_code *)do_nothing)                                                \
  X(exit_handler, "atexit", (tc_code *)tc_add_exit_handler)                                        \
  X(streams, "_ZNSt8ios_base4InitC1Ev", (tc_code *)do_nothing)                                     \
  X(memory, "fmemopen", (tc_code *)open_memory)                                                    \
  X(logic, "_ZSt19__throw_logic_errorPKc", throw_logic_error)                                      \
  X(length, "_ZSt20__throw_length_errorPKc", throw_length_error)                                   \
  X(range, "_ZSt20__throw_out_of_rangePKc", throw_out_of_range)                                    \
  X(range_with_format, "_ZSt24__throw_out_of_range_fmtPKcz", throw_out_of_range)                   \
  X(argument, "_ZSt24__throw_invalid_argumentPKc", throw_invalid_argument)
#define DECLARE(label, symbol, model) extern tc_code real_##label REAL(symbol);
#define ROW(label, symbol, model)                                                                  \
  {.name = (symbol), .uses = "", .plain = real_##label, .clone = {model, model}},

EACH_MODEL(DECLARE)
static struct tc_function functions[] = {EACH_MODEL(ROW)};

void tc_register_own_models(void) {
  static struct tc_module module;
  tc_register_functions(&module, functions, sizeof functions / sizeof *functions);
}
