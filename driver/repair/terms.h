/* What a check rests on. An agent may change the code under test, and none of this. */
#ifndef TWINCALL_REPAIR_TERMS_H
#define TWINCALL_REPAIR_TERMS_H

#include "subject/subject.h"

json_t *terms_of(const Subject *subject);

/* Fails, naming each breach, if the subject is checked on easier terms than those in which the
 * findings, an array, were made. */
bool terms_are_kept(const json_t *terms, const json_t *findings, const Subject *subject,
                    GError **error);

#endif
