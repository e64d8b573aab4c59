/* An edit is one run of changed lines. Its name, such as `parse#1` for the second edit in parse(),
 * holds no line number, so a finding's id stays the same when lines are added above it. */
#ifndef TWINCALL_TRIAGE_EDITS_H
#define TWINCALL_TRIAGE_EDITS_H

#include "revisions/diff.h"
#include "subject/subject.h"

/* The sorted names of the edits that `probes` lie in. Unless `functions` is empty, only probes in
 * those functions count. `probes` may be NULL. */
GPtrArray *edits_run(const Subject *subject, const GPtrArray *functions, const GArray *probes);

/* Names an edit by its file, as in `table.h#0`. For edits outside code that ran, such as a
 * macro. */
char *edit_name_in_file(const Subject *subject, const Hunk *hunk);

#endif
