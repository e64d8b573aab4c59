/* The terms of a check: its harness, invariants, --fixes inputs, waivers, targets and old side. An
 * agent may change the code under test, but must not weaken these. */
#ifndef TWINCALL_REPAIR_TERMS_H
#define TWINCALL_REPAIR_TERMS_H

#include "subject/subject.h"

typedef struct Terms Terms;

Terms *terms_of(const Subject *subject);
void terms_free(Terms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, terms_free)

/* Fails, naming each breach, if the subject is checked on easier terms than those under which the
 * findings were made. */
bool terms_are_kept(const Terms *terms, const GPtrArray *findings, const Subject *subject,
                    GError **error);

#endif
