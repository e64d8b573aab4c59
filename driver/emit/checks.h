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

  /* What is asserted then: at most one of these three. The last two are held against what a first
   * run on the old side records. */
  char *condition;
  char *measure;        /* an integer expression */
  bool compares_bytes;  /* `helpers` or `after` calls expect_bytes(bytes, size) */
  const char *relation; /* between `measure` and the old side's value: such as "==" */

  bool reads_parameters;     /* of the last call, by their names */
  bool is_about_whole_input; /* with a harness, no single call is watched */
  bool needs_sanitizers;
  bool is_for_new_side; /* the old one lacks what `condition` names */
  int exit_status;      /* if not -1, the calls run in a child that must exit with it */
} Check;

/* How such a child ends if every call returns. */
enum { STATUS_OF_RETURN = 99 };

Check *checks_add(GPtrArray *checks); /* one that asserts nothing yet */

/* The most telling first. The finding must have its `place` and `values`. */
GPtrArray *checks_for(const Finding *finding, const Options *options);

#endif
