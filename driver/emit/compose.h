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

/* While `expected` is NULL, a test that needs it asserts nothing, and records its value here. */
extern const char recording_file[];
bool design_needs_recording(const Design *design);

char *design_compose(const Design *design);

/* The compiler's arguments, for the root of one side. */
GPtrArray *design_arguments(const Design *design, Side side, const char *source,
                            const char *program);

/* Shared with launch.c. design_feed_harness returns the statements that pass the bytes `hex` to the
 * harness, whose source is in `code`. */
char *design_checked_call(const Design *design, const char *call, bool is_harness);
void design_append_stand_in(const Design *design, GString *code);
char *design_feed_harness(const Design *design, const char *hex, bool watches_a_call,
                          const GString *code);
unsigned design_first_use(const GArray *tokens, const char *target);
char *design_moved_include(Revision *revision, const char *harness, const Token *token);

/* "int a, char *b" with `has_types`, and "a, b" without. */
char *call_parameter_list(const Call *call, bool has_types);

#endif
