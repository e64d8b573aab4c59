/* What the plugin tells the worker about the project's own executables, on top of plan.h. */
#ifndef TWINCALL_WORKER_EXECUTABLES_H
#define TWINCALL_WORKER_EXECUTABLES_H

#include "plan.h"

enum tc_executable_kind {
  TC_TOOL,          /* its exit status, output and files are compared */
  TC_TEST,          /* or an example; its calls into the project are compared */
  TC_FOUND_HARNESS, /* likewise, and it takes bytes */
};

struct tc_words {
  const char *const *items;
  uint64_t count;
};

struct tc_executable {
  const char *file; /* the source file with its entry point */
  uint64_t kind;
  uint64_t takes_input;                   /* it looks at its arguments, or reads stdin */
  tc_code *start[TC_SIDES];               /* main, or a harness's entry point */
  tc_code *set_up[TC_SIDES];              /* of a harness; or NULL */
  tc_code *const *constructors[TC_SIDES]; /* each list ends with NULL */
  struct tc_words options;
  struct tc_words words;
  struct tc_words variables; /* of the environment */
  struct tc_words cases;     /* of a test: the functions that can run alone */
  /* How many of the first cases are new in the patch, or named like a changed function. */
  uint64_t fresh_cases;
};

/* A function of the project that a test or a found harness calls. */
struct tc_watched {
  uint64_t keeps_arguments; /* never amend them: it is unknown which other values are valid */
};

/* The plan's array of callables continues past `callable_count`: first one for each executable,
 * then one for each watched function. */
struct tc_executables {
  const struct tc_executable *items;
  uint64_t count;
  const struct tc_watched *watched;
  uint64_t watched_count;
};

#pragma GCC visibility push(default)

extern const struct tc_executables __twincall_executables;

/* Hooks in the code of a test: before a call into the project, with its "file:line"; where the test
 * would enter or register a case; and when one of the test's own allocators returns. */
void __twincall_reach_site(const char *site);
int __twincall_skips_case(const char *name, uint64_t is_entering);
void __twincall_leave_case(void);
void __twincall_allocator_returns(const struct tc_harness_callback *callback, void *frame,
                                  void *block);

#pragma GCC visibility pop

static inline size_t tc_count_all_callables(void) {
  return __twincall_plan.callable_count + __twincall_executables.count +
         __twincall_executables.watched_count;
}

static inline const struct tc_callable *tc_callable_of(const struct tc_executable *executable) {
  return __twincall_plan.callables + __twincall_plan.callable_count +
         (executable - __twincall_executables.items);
}

/* NULL if the callable is NULL, or does not stand for an executable. */
static inline const struct tc_executable *tc_executable_of(const struct tc_callable *callable) {
  if (!callable)
    return NULL;
  size_t index = (size_t)(callable - __twincall_plan.callables) - __twincall_plan.callable_count;
  return index < __twincall_executables.count ? &__twincall_executables.items[index] : NULL;
}

#endif
