/* Witnesses that a person or a model wrote as JSON. docs/triage.md describes the form. */
#ifndef TWINCALL_PROPOSALS_FORM_H
#define TWINCALL_PROPOSALS_FORM_H

#include "support/json.h"

/* The proposals of a file, each as {number, line, name} and one of: `input`, in hexadecimal;
 * `calls`, as the worker reads them; `reason`, why it is malformed. Fails if the file as a whole is
 * broken. */
json_t *proposals_read(const char *path, bool is_for_harness, GError **error);

/* The form, for a proposer. */
extern const char proposals_guide[];

#endif
