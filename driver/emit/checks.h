/* What a plain test can assert about a finding. There may be several ways to observe it, such as a
 * pointer by its string or by its distance from an argument. Running them decides which works. */
#ifndef TWINCALL_EMIT_CHECKS_H
#define TWINCALL_EMIT_CHECKS_H

#include "model/finding.h"
#include "model/options.h"

/* All text is C, and may be NULL. */
typedef struct {
  char *helpers; /* goes at file scope */
  char *start;   /* goes at the start of main */
  char *before;  /* these two go around the last call */
  char *after;

  const char *const *flags; /* for the compiler; may be NULL */

  /* What is asserted after the call: at most one of the next three. For `measure` and
   * `compares_bytes`, the expected value is recorded by a first run on the old side. */
  char *condition;
  char *measure;        /* an integer expression */
  bool compares_bytes;  /* `helpers` or `after` calls expect_bytes(bytes, size) */
  const char *relation; /* between `measure` and the old side's value: such as "==" */

  bool reads_parameters;     /* it names parameters of the last call */
  bool is_about_whole_input; /* with a harness, it goes around the whole input, not one call */
  bool needs_sanitizers;
  bool is_for_new_side; /* the old side lacks what `condition` names */
  int exit_status;      /* if not -1, the calls run in a child that must exit with it */
} Check;

/* The exit status of that child if all calls return. */
enum { STATUS_OF_RETURN = 99 };

Check *checks_add(GPtrArray *checks); /* adds and returns an empty check */

/* The checks to try, best first. The finding must have its `place` and `values`. */
GPtrArray *checks_for(const Finding *finding, const Options *options);

#endif
