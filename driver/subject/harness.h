/* `--harness FILE`: both sides compile the same harness, each against its own headers. */
#ifndef TWINCALL_SUBJECT_HARNESS_H
#define TWINCALL_SUBJECT_HARNESS_H

#include "subject/subject.h"

enum { MOST_HARNESS_INPUT_BYTES = 1 << 20 };

/* Fails if the file, or one of --fixes, cannot be used. */
bool harness_verify(const Options *options, GError **error);

/* Gives each side its unit of the harness, and takes harnesses out of the candidates. */
bool harness_select(Subject *subject, const GPtrArray *user_flags,
                    GPtrArray *const candidates[SIDE_COUNT], GError **error);

/* Once it is compiled: fails if it did not compile. */
bool harness_check_compiled(const Subject *subject, GError **error);

/* The harness's path as findings and the stored corpus record it, or NULL if there is no
 * harness. */
char *harness_name(const Subject *subject);

#endif
