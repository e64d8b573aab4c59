/* Writes out one version of a plain test. */
#ifndef TWINCALL_EMIT_COMPOSE_H
#define TWINCALL_EMIT_COMPOSE_H

#include "emit/checks.h"
#include "emit/layout.h"

typedef struct {
  const Subject *subject;
  const Finding *finding;
  const Layout *layout;
  const Check *check;
  bool is_sanitized;
  GString *expected; /* what the old side recorded, for a check that needs it */
} Design;

/* Without `expected`, such a test checks nothing, and writes what it sees to this file. */
extern const char recording_file[];
bool design_needs_recording(const Design *design);

char *design_compose(const Design *design);

/* The compiler's arguments, for the root of one side. */
GPtrArray *design_arguments(const Design *design, Side side, const char *source,
                            const char *program);

#endif
