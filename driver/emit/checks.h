/* What a plain test can assert about a finding. A finding gives values only as text, so there may
 * be several guesses, and running them decides. */
#ifndef TWINCALL_EMIT_CHECKS_H
#define TWINCALL_EMIT_CHECKS_H

#include "model/finding.h"
#include "model/options.h"

/* All text is C, and may be NULL. */
typedef struct {
  char *helpers; /* at file scope */
  char *start;   /* of main */
  char *before;  /* the last call */
  char *after;
  char *condition; /* holds after that */
  char *measure;   /* or: a number and an operator, as in "n <=", to which the old side gives the
                      other operand */
  bool compares_bytes; /* or: something calls expect_bytes, with what the old side must supply */
  bool reads_parameters;
  bool is_about_whole_input; /* with a harness, no single call is watched */
  bool needs_sanitizers;
  bool is_for_new_side; /* the old one lacks what `condition` names */
  int exit_status;      /* the calls run in a child that must end so; else -1 */
} Check;

/* How such a child ends if every call returns. */
enum { STATUS_OF_RETURN = 99 };

/* The most telling first. */
GPtrArray *checks_for(const Finding *finding, const Options *options);

#endif
