/* What the forms for people share: a report whose text can be shown, and small views of it. */
#ifndef TWINCALL_FORMATS_READABLE_H
#define TWINCALL_FORMATS_READABLE_H

#include "support/json.h"

/* A copy in which characters that are invisible, or that reorder the text around them, are spelt
 * as C escapes. Newlines and tabs stay. */
json_t *readable_copy(const json_t *value);

/* At most this many bytes of a text, and an ellipsis if there were more. */
char *readable_clip(const char *text, size_t most_bytes);

/* The witness of a finding or a note, after its prelude. */
char *readable_witness(const json_t *finding);

/* The targets, with those that need attention first. */
json_t *targets_by_urgency(const json_t *report);

/* What a finding's `sanitizer_report` is: the tests of `run` give only stack frames. */
const char *trace_title(const json_t *report);

/* What came of an element of `proposals`, in one line. */
char *proposal_description(const json_t *proposal);

/* Such as "an assumption that drops inputs". */
const char *waiver_description(const json_t *waiver);

#endif
