/* Helpers for the formats that people read: text that is safe to display, and views of a report. */
#ifndef TWINCALL_FORMATS_READABLE_H
#define TWINCALL_FORMATS_READABLE_H

#include "model/report.h"

/* A copy of an item in which characters that are invisible, or that reorder the text around them,
 * are spelt as C escapes. Newlines and tabs stay. */
void *readable_copy(const void *item);
char *readable_string(const char *next);

/* At most this many bytes of a text, and an ellipsis if there were more. */
char *readable_clip(const char *text, size_t most_bytes);

/* A witness after its prelude. Either may be NULL. */
char *readable_witness(const char *prelude, const char *witness);

/* The targets, with those that need attention first. The list does not own them. */
GPtrArray *targets_by_urgency(const Report *report);

/* The heading for a finding's `sanitizer_report`, which for `run` holds only stack frames. */
const char *trace_title(const Report *report);

/* What came of an element of `proposals`, in one line. */
char *proposal_description(const ProposalResult *proposal);

/* Such as "an assumption that drops inputs". */
const char *waiver_description(const Waiver *waiver);

#endif
