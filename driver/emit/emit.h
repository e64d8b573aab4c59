/* A finding as a plain C test. Versions of it are built and run until one tells the sides apart. */
#ifndef TWINCALL_EMIT_EMIT_H
#define TWINCALL_EMIT_EMIT_H

#include "subject/subject.h"

typedef struct {
  char *code;
  char *warning;      /* NULL if it was seen to pass on the old side and to fail on the new */
  bool passes_on_old; /* with one revision: whether it builds */
} PlainTest;

PlainTest *emit_test(const Subject *subject, const Finding *finding, GError **error);
void plain_test_free(PlainTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlainTest, plain_test_free)

#endif
