/* Everything that instrumented code and the runtime agree on. Both the pass and the runtime
 * include it. The records hold only pointers and 64-bit numbers, so that the pass can emit each as
 * a row of words. A change here needs a new TC_ABI_VERSION. */
#ifndef TWINCALL_ABI_H
#define TWINCALL_ABI_H

#include "types.h"

#define TC_ABI_VERSION 3

enum tc_side { TC_OLD, TC_NEW, TC_SIDES };

typedef void tc_code(void);

/* The write barrier. Before a store of `size` bytes, at most a line, a clone does
 *
 *   slot = &__twincall_thread->slots[address / TC_LINE % TC_SLOTS];
 *   if (slot->line == (address + size - 1) / TC_LINE)
 *     memset(address + slot->to_marks, 0xff, size);
 *   else
 *     __twincall_store(address, size);
 *
 * Indexing by the first byte and testing the last sends a store across lines to the slow path. */
enum { TC_LINE_BITS = 6, TC_LINE = 1 << TC_LINE_BITS, TC_SLOTS = 32768 };

struct tc_slot {
  uintptr_t line;
  uintptr_t to_marks;
};

enum { TC_USUAL_FILL = 0xaa };

/* An indirect call looks for its target at `callees[side][target / 16 % TC_CALLEE_SLOTS]`, before
 * it asks __twincall_callee. */
enum { TC_CALLEE_SLOTS = 256 };

struct tc_callee {
  tc_code *plain;
  tc_code *clone;
};

struct tc_inline_state {
  int64_t steps;            /* the old side counts it down and calls __twincall_tick below zero */
  uint8_t fill;             /* what uninitialised locals hold */
  uint8_t fills_arrays;     /* large locals are filled only when a difference needs explaining */
  uint8_t met_change;       /* the new side has entered a function that changed or was added */
  uint8_t hears_all_probes; /* otherwise a probe that has been credited skips its hook */
  _Alignas(16) struct tc_callee callees[TC_SIDES][TC_CALLEE_SLOTS];
  struct tc_slot slots[TC_SLOTS];
};

enum tc_function_flag {
  TC_FUNCTION_LOCAL = 1 << 0,
  TC_FUNCTION_CHANGED = 1 << 1,
  TC_FUNCTION_INVARIANT = 1 << 2,
  TC_FUNCTION_PROBE = 1 << 3,   /* stands for some changed lines, and is in no table */
  TC_FUNCTION_DIFFERS = 1 << 4, /* changed or added */
  TC_FUNCTION_TARGET = 1 << 5,
  TC_FUNCTION_HIDES_CALLS = 1 << 6,   /* in assembly, or through libc */
  TC_FUNCTION_HAS_LIBC_NAME = 1 << 7, /* so other files do not list it among their uses */
};

/* A node of the call graph. One whose name starts with '*' stands for an indirect call, and leads
 * to the functions of that type whose address this file takes. */
struct tc_function {
  void *ran; /* set once a changed function has run in a comparison */
  const char *name;
  const char *uses; /* terminated names, then an empty one; a variable's starts with '=' */
  uint64_t body;    /* a hash */
  tc_code *plain;   /* NULL if nothing outside the clones can name it; so are the clones then */
  tc_code *clone[TC_SIDES];
  const struct tc_type *signature; /* of an invariant */
  const char *pointer_type; /* of an exported one: the name of an indirect call that fits it */
  uint64_t flags;
};

enum tc_global_flag {
  TC_GLOBAL_LOCAL = 1 << 0,
  TC_GLOBAL_IGNORED = 1 << 1,
  TC_GLOBAL_THREAD_LOCAL = 1 << 2, /* the address is that of a function which returns it */
  TC_GLOBAL_PRIVATE = 1 << 3,      /* no header declares it; only a worker is told */
};

struct tc_definition {
  void *address; /* NULL for an old variable that has no counterpart in this file */
  const struct tc_type *type;
  uint64_t size;
  uint64_t initial_value; /* a hash; 0 if this revision does not define it here */
  uint64_t is_constant;
};

struct tc_global {
  const char *symbol;
  const char *name;
  uint64_t origin; /* names the old file that defined it, or 0 */
  uint64_t flags;
  struct tc_definition side[TC_SIDES];
};

enum tc_import_flag {
  TC_IMPORT_NEW_SIDE = 1 << 0,
  TC_IMPORT_DATA = 1 << 1,
  TC_IMPORT_PURE = 1 << 2,
  TC_IMPORT_IN_BASE = 1 << 3, /* the old revision defines it, so it is the project's own */
};

/* Something from another file, bound when a clone first needs it. */
struct tc_import {
  void *target;
  const char *name;
  void *plain;
  const struct tc_module *module;
  uint64_t origin; /* of a static variable; else 0 */
  uint64_t flags;
};

enum tc_target_flag {
  TC_RESULT_IN_MEMORY = 1 << 0, /* the frame starts with the address of the result */
  TC_RESULT_RELAID = 1 << 1,    /* equal bytes do not mean equal results */
};

enum { TC_PLAIN = TC_SIDES, TC_RESULT_BYTES = 64 };
typedef void tc_thunk(void *frame, void *result);

struct tc_target {
  struct tc_tally *tally; /* the runtime's */
  uint64_t
      reach; /* likewise: twice the registry's age when it looked, plus 1 if no change is in it */
  const struct tc_module *module;
  const char *name;
  const char *file;
  uint64_t line;
  struct tc_function *function;
  tc_thunk *run[TC_PLAIN + 1];
  const struct tc_type *signature[TC_SIDES];
  uint64_t result_size;
  uint64_t flags;
  const char *obstacle; /* why it can never be compared, or NULL */
  const char *doubt;    /* why a difference would prove nothing, or NULL */
};

enum tc_module_flag {
  TC_HAS_EXIT_HANDLERS = 1 << 0,
  TC_READS_FLOAT_FLAGS = 1 << 1,
  TC_HAS_INVARIANTS = 1 << 2,
  TC_HAS_CHANGED_CONSTANTS = 1 << 3,
  TC_HAS_CHANGED_DATA = 1 << 4,   /* a variable or a layout, which unchanged code may use */
  TC_LENDS_GZIP_HEADERS = 1 << 5, /* to zlib, which uses them in later calls */
};

struct tc_module {
  uint64_t abi_version;
  struct tc_function *functions;
  uint64_t function_count;
  const struct tc_global *globals;
  uint64_t global_count;
  struct tc_target *const *targets;
  uint64_t target_count;
  const struct tc_type *const *structs[TC_SIDES]; /* the named ones, then NULL */
  uint64_t flags;
  const char *options;  /* replace TWINCALL_OPTIONS; NULL unless `twincall run` built it */
  uint64_t project;     /* a hash that bases of one project share */
  uint64_t base;        /* a hash of all that its base held */
  const char *obstacle; /* why no call of a program with this file can be compared, or NULL */
};

/* How much a problem that the pass foresaw takes away from the call that meets it. */
enum tc_caveat {
  TC_STOPS_CALL,
  TC_VOIDS_DIFFERENCE, /* agreement counts; a difference may be the problem's doing */
  TC_VOIDS_AGREEMENT,  /* a difference counts; part of the change was not exercised */
};

#pragma GCC visibility push(default)

extern _Thread_local struct tc_inline_state *__twincall_thread
    __attribute__((tls_model("initial-exec")));

void __twincall_register(const struct tc_module *module);
void __twincall_unregister(const struct tc_module *module);
void __twincall_call(struct tc_target *target, void *frame, void *result);

/* These two keep every general register but r11, as LLVM's preserve_most convention asks. */
void __twincall_store(void *address, size_t size);
void __twincall_tick(void);

void __twincall_store_range(void *address, size_t size);
void __twincall_store_lanes(void *address, size_t lane_size, uint64_t lanes);
void __twincall_access(const void *address, size_t size);
void __twincall_disjoint(const void *to, const void *from, size_t size);
void *__twincall_import(struct tc_import *import);
void *__twincall_enter(struct tc_function *function);
void *__twincall_probe(struct tc_function *probe);
tc_code *__twincall_callee(tc_code *function);
void __twincall_caveat(uint32_t caveat, const char *reason);
void __twincall_expect(const void *bound, const void *linked, const char *reason);
void __twincall_relaid(const void *object, uint32_t caveat, const char *reason);
void __twincall_atomic(void);
void __twincall_set_errno(int value);
void __twincall_setjmp(void *jump_buffer);
void __twincall_fault(const char *what);
tc_code *__twincall_undefined(const char *what, tc_code *handler); /* returns what to call */
void __twincall_drop(void);

/* Plain code calls these in place of libc's, so that the old side's faults stay ours to catch and
 * the program's own handlers never see a rolled-back state. */
struct sigaction;
typedef void tc_signal_handler(int);
int __twincall_sigaction(int number, const struct sigaction *action, struct sigaction *previous);
tc_signal_handler *__twincall_signal(int number, tc_signal_handler *handler);
tc_signal_handler *__twincall_sysv_signal(int number, tc_signal_handler *handler);
void __twincall_signals_changed(void);
_Noreturn void __twincall_exit_now(int status);
_Noreturn void __twincall_quick_exit(int status);
void __twincall_before_exec(void);

#pragma GCC visibility pop

#endif
