/* .twincall/accepted.json: the findings that someone has judged to be wanted. docs/triage.md
 * describes it. */
#ifndef TWINCALL_TRIAGE_ACCEPTANCES_H
#define TWINCALL_TRIAGE_ACCEPTANCES_H

#include "model/acceptance.h"
#include "revisions/revision.h"

char *acceptances_path(const char *project);

/* The file's entries. A missing file has none. */
GPtrArray *acceptances_read(const char *project, GError **error);

/* Those of the project's file, and of a new side that is a commit. Adds a waiver for each that the
 * old side lacks. */
GPtrArray *acceptances_in_force(const char *project, Revision *const revisions[SIDE_COUNT],
                                GPtrArray *waivers, GError **error);

/* Returns the acceptance of that id for the sighting's target, or NULL, and tells whether the code
 * is still what was accepted. */
const Acceptance *acceptances_find(const GPtrArray *acceptances, const char *id,
                                   const Sighting *sighting, bool *holds);

/* Accepts the finding for all of its targets. A file that cannot be read is left as it is. */
bool acceptances_add(const char *project, const Finding *finding, const char *as, const char *why,
                     GError **error);

#endif
