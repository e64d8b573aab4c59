/* What the plugin tells the worker of `twincall check`, on top of abi.h. */
#ifndef TWINCALL_PLAN_H
#define TWINCALL_PLAN_H

#include "abi.h"
#include "guide.h"

enum {
  TC_FRAME_BYTES = 512,
  TC_MOST_PARAMETERS = 24,
  TC_LARGEST_OBJECT = 1 << 16,
  TC_ITEM_KIND = 0, /* the kind of object for a void pointer of the caller's */
  TC_MOST_KINDS = 64,
};

/* What the code does with a pointer that it is passed. */
enum tc_use {
  TC_TESTED_FOR_NULL = 1 << 0, /* by the old side */
  TC_INDEXED = 1 << 1,
  TC_HANDED_ON = 1 << 2, /* to code that was not followed */
  TC_READ = 1 << 3,
  TC_WRITTEN = 1 << 4,
  TC_KEPT = 1 << 5, /* stored where it outlives the call */
  TC_FREED = 1 << 6,
  TC_OPENED = 1 << 7,        /* as a path */
  TC_LOOKED_BEHIND = 1 << 8, /* the code reads a header before the address */
  TC_FILLED_IN = 1 << 9,     /* the old side sets all of it, and reads nothing first */
  TC_ENDS_OBJECT = 1 << 10,  /* the function is its destructor */
  TC_TAKES_OUT = 1 << 11,    /* the call removes it from its first object, which must hold it */
  TC_MAY_BE_HELD = 1 << 12,  /* objects of its kind are only ever made inside others */
  TC_IS_HIDDEN = 1 << 13,    /* a handle whose type says nothing about what is behind it */
  TC_IS_COUNTED = 1 << 14,   /* its kind has counted references */
  TC_ADDS_REFERENCE = 1 << 15,
};

/* What a parameter or field stands for. The plugin sets roles only in the new revision's types. */
enum tc_role {
  TC_GENERATED,
  TC_LENGTH, /* of a pointer beside it: a number, or a pointer to one */
  TC_END,    /* points past the end of the buffer passed before it */
  TC_DIMENSION,
  TC_ELEMENT_SIZE,
  TC_LINK,    /* to the next node of a generated list or tree */
  TC_OBJECT,  /* one that an earlier call made, by address or by value; with a length, several */
  TC_ZEROED,  /* the same, of a struct that the caller may start as all zeros */
  TC_STORAGE, /* for an object that this call initialises */
  TC_SLOT,    /* the address of a handle, which this call may set */
  TC_ITEM,    /* a void pointer to something of the caller's */
  TC_CALLBACK,
  TC_STREAM,
  TC_PATH,
  TC_FORMAT,   /* in the language of printf, for the variable arguments after it */
  TC_OFFSET,   /* in a callback: where it reads or writes */
  TC_BUFFER,   /* in a callback: what it reads or writes, or the block that it resizes or frees */
  TC_AMOUNT,   /* in a callback: where it reports how much it has read or written */
  TC_CONSTANT, /* the address of one of the project's public constants, and nothing else */
};

enum tc_callback_style {
  TC_VISITS, /* what it is handed counts, in order */
  TC_COMPARES,
  TC_TESTS_EQUALITY,
  TC_TESTS_ORDER,
  TC_HASHES,
  TC_DISPOSES, /* what it is handed counts, in any order */
  TC_WRITES,   /* the bytes count, however they are chunked */
  TC_READS,
  TC_ALLOCATES, /* or resizes or frees, by its parameters */
};

/* A generated callback has this many words for integers, and after them as many for floats. */
enum { TC_CALLBACK_WORDS = 8 };

enum tc_callable_flag {
  TC_IS_TARGET = 1 << 0,     /* otherwise it only sets up state */
  TC_HAS_STATE = 1 << 1,     /* it reaches a variable or an object, so earlier calls matter */
  TC_IS_STRICT = 1 << 2,     /* named or marked, so private state counts too */
  TC_FAILS_IF_ZERO = 1 << 3, /* these two say which result means that initialising failed */
  TC_FAILS_UNLESS_ZERO = 1 << 4,
  TC_HIDES_RESULT = 1 << 5,  /* its result is a handle, as for TC_IS_HIDDEN */
  TC_MAKES_CURSOR = 1 << 6,  /* it makes an iterator, valid until the container changes */
  TC_RETURNS_BLOCK = 1 << 7, /* a plain block; an object only if the caller must free it */
  TC_HAS_NO_HEADER = 1 << 8, /* no header declares anything, so all types look private */
  TC_IS_VARIADIC = 1 << 16,
  TC_SETS_FIELDS = 1 << 17,      /* it has no code: its arguments go in the fields of its first */
  TC_SERVES_CALLBACKS = 1 << 18, /* a callback may call it on the object that it is handed */
  TC_MAY_REPEAT = 1 << 19,
  TC_MAY_KEEP = 1 << 20,    /* it takes a generated buffer, and might keep the pointer */
  TC_MAY_ALIAS = 1 << 21,   /* two of its buffers may be the same */
  TC_MAY_OVERLAP = 1 << 22, /* or overlap in any way */
};

struct tc_callable_side {
  tc_thunk *run;
  const struct tc_type *signature;
  uint64_t result_size;
  uint64_t result_in_memory;
};

struct tc_callable {
  const char *name;
  const char *file;
  uint64_t line;
  uint64_t flags;
  uint64_t weight;      /* its share of the search; 0 if it reaches no change */
  uint64_t result_kind; /* 0 unless it returns an object */
  uint64_t needs;       /* a bit for each kind of object */
  uint64_t makes;
  struct tc_callable_side side[TC_SIDES];
};

struct tc_invariant {
  const char *name;
  const struct tc_type *signature[TC_SIDES];
  tc_code *check[TC_SIDES]; /* NULL for a side that lacks it */
};

/* A changed function. Its trail is a hash of what it did on one side: the function updates it on
 * entry, and mixes in each number that it returns. */
struct tc_change {
  const char *name;
  uint64_t trail[TC_SIDES];
};

/* What the changed code of either side has done since the worker last cleared this. */
struct tc_course {
  uint64_t block;           /* identifies the latest changed block that ran */
  uint64_t decision;        /* identifies the latest branch, and which way it went */
  uint64_t edited_decision; /* the same, but only for branches on lines that the patch adds */
  uint64_t refusals;        /* how often a new check skipped code that might be undefined */
};

/* A function of the harness that the project may call back. */
struct tc_harness_callback {
  const char *name;
  const struct tc_type *signature;
  uint64_t style;
};

enum tc_plan_flag {
  TC_IS_SINGLE = 1 << 0,        /* there is no old side, as in `twincall fuzz` */
  TC_STARTS_DIFFERENT = 1 << 1, /* a variable changed, so the sides may differ at the start */
  TC_HAS_RELAID_TYPES = 1 << 2, /* a private struct is new, or has a new layout */
  TC_HAS_RELAID_INTERFACE = 1 << 3,
  TC_WEIGHS_ANSWERS =
      1 << 8, /* changed code ranks what callbacks return, and may ask in any order */
};

enum tc_probe_flag {
  TC_PROBE_IS_CHANGED = 1 << 0, /* it has code that the other side lacks, and that can run */
  TC_PROBE_IS_OLD = 1 << 1,     /* it is in the old side, which has only changed ones */
};

typedef int tc_harness(const uint8_t *data, size_t size);

struct tc_plan {
  uint64_t flags;
  const struct tc_callable *callables; /* with a harness, the first is the harness itself */
  uint64_t callable_count;
  const struct tc_invariant *invariants;
  uint64_t invariant_count;
  struct tc_change *changes;
  uint64_t change_count;
  struct tc_course *course;
  tc_code *const *constructors[TC_SIDES]; /* each list ends with NULL */
  tc_harness *harness[TC_SIDES];
  int (*harness_set_up[TC_SIDES])(int *argc, char ***argv);
  uint8_t *probes;            /* each is set when its block runs */
  const uint8_t *probe_flags; /* tc_probe_flag */
  uint64_t probe_count;
  const uint64_t *constants; /* of the changed code */
  uint64_t constant_count;
  const struct tc_guide *guide;
};

#pragma GCC visibility push(default)

extern const struct tc_plan __twincall_plan;

/* Both sides count here each turn of a loop and each entry of a function. */
extern uint64_t __twincall_turns;

/* What the code of a harness calls: around each call into the project, as the project calls it
 * back, and for its locals, which live on the heap so that their extents are known. A call through
 * a pointer that does not lead into the project has callable 0. */
void __twincall_before_call(uint64_t callable, void *frame);
void __twincall_after_call(void *result);
void __twincall_after_setjmp(int value);
void __twincall_called_back(const struct tc_harness_callback *callback, void *frame);
void __twincall_callback_returns(void *frame);
void *__twincall_open_local(size_t size, size_t alignment);
void __twincall_close_local(void *local);

/* What the new side calls before it puts an array of variable size on the stack. */
void __twincall_grow_stack(uint64_t is_large);

/* What code calls as it turns a pointer into a number, and back. */
void *__twincall_shift_address(void *pointer);
void *__twincall_unshift_address(void *pointer);

/* What stands in for SanitizerCoverage's hooks of these names. */
void __twincall_trace_cmp1(uint8_t one, uint8_t other);
void __twincall_trace_cmp4(uint32_t one, uint32_t other);
void __twincall_trace_const_cmp1(uint8_t one, uint8_t other);
void __twincall_trace_const_cmp4(uint32_t one, uint32_t other);
void __twincall_trace_switch(uint64_t value, uint64_t *cases);

#pragma GCC visibility pop

extern bool tc_skips_old_side; /* for one input; see search/solo.c */

static inline bool tc_is_single(void) {
  return __twincall_plan.flags & TC_IS_SINGLE || tc_skips_old_side;
}

/* The side that runs first: the old one, if there is one. Its behaviour decides which inputs are
 * valid. */
static inline enum tc_side tc_first_side(void) {
  return tc_is_single() ? TC_NEW : TC_OLD;
}

#endif
