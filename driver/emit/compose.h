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

/* For launch.c. The third returns the statements that hand the bytes to the harness in `code`. */
char *design_checked_call(const Design *design, const char *call, bool is_harness);
void design_append_stand_in(const Design *design, GString *code);
char *design_feed_harness(const Design *design, const char *hex, bool watches_a_call,
                          const GString *code);
unsigned design_first_use(const GArray *tokens, const char *target);
char *design_moved_include(Revision *revision, const char *harness, const Token *token);

/* As a prototype has them, or as a call passes them on. */
char *call_parameter_list(const Call *call, bool has_types);

#endif
