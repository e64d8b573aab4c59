/* How a plain test gets at the project: what it includes, and the command that builds it. */
#ifndef TWINCALL_EMIT_LAYOUT_H
#define TWINCALL_EMIT_LAYOUT_H

#include "subject/subject.h"

typedef struct {
  char *includes[SIDE_COUNT]; /* lines of C */
  GPtrArray *
      arguments[SIDE_COUNT]; /* for the compiler, after the test's file, in the root of that side */
  bool is_cxx;
} Layout;

/* The layouts to try, simplest first: one that includes only headers, then ones that #include a
 * source file to get at its statics and private types. */
GPtrArray *layouts_for(const Subject *subject, const Finding *finding);

#endif
