/* An edit is one run of changed lines. Its name, such as `parse#1` for the second in that function,
 * holds no line number, so a finding's id outlives changes elsewhere. */
#ifndef TWINCALL_TRIAGE_EDITS_H
#define TWINCALL_TRIAGE_EDITS_H

#include "revisions/diff.h"
#include "subject/subject.h"

/* The sorted names of those that these probes of these functions ran. `probes` may be NULL. */
GPtrArray *edits_run(const Subject *subject, const GPtrArray *functions, const GArray *probes);

/* The name of one that lies outside any code that ran, as an edit of a table or a macro does. */
char *edit_name_in_file(const Subject *subject, const Hunk *hunk);

#endif
