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

/* How far an acceptance goes for a single. Only a replay can tell whether it covers its way too. */
typedef enum { FIT_NONE, FIT_OTHER_TARGETS, FIT_LAPSED, FIT_PLACE } Fit;
Fit acceptance_fit(const Acceptance *acceptance, const Finding *single);

/* Whether one of them lists this very witness, or the single has no way to tell apart. */
bool acceptances_list(const GPtrArray *acceptances, const Finding *single);

/* Accepts all of the finding's sightings. A file that cannot be read is left as it is. */
bool acceptances_add(const char *project, const Finding *finding, const char *as, const char *why,
                     GError **error);

#endif
