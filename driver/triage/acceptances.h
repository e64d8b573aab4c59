/* .twincall/accepted.json: the findings that someone has judged to be wanted. docs/triage.md
 * describes it. */
#ifndef TWINCALL_TRIAGE_ACCEPTANCES_H
#define TWINCALL_TRIAGE_ACCEPTANCES_H

#include "revisions/revision.h"
#include "support/json.h"

char *acceptances_path(const char *project);

/* The file's `accepted`, an array. A missing file has none. */
json_t *acceptances_read(const char *project, GError **error);

/* Those of the project's file, and of a new side that is a commit. Adds a waiver for each that the
 * old side lacks. */
json_t *acceptances_in_force(const char *project, Revision *const revisions[SIDE_COUNT],
                             json_t *waivers, GError **error);

/* `sighting` is a finding, or one of its `also`. Returns the acceptance of that id for that target,
 * or NULL, and tells whether the code is still what was accepted. */
const json_t *acceptances_find(const json_t *acceptances, const char *id, const json_t *sighting,
                               bool *holds);

/* Accepts the finding for all of its targets. A file that cannot be read is left as it is. */
bool acceptances_add(const char *project, const json_t *finding, const char *as, const char *why,
                     GError **error);

#endif
