/* From a worker's event to a finding of the report, which points at a line of the patch. */
#ifndef TWINCALL_TRIAGE_EXPLAIN_H
#define TWINCALL_TRIAGE_EXPLAIN_H

#include "subject/subject.h"

/* `progress` is that of the replay, and tells which changed blocks the witness runs. */
json_t *finding_from_event(const Subject *subject, const json_t *event, const json_t *progress);

/* Whether the digest in the finding's `code` covers this changed function. */
bool finding_code_holds(const Subject *subject, const json_t *finding, const char *function);

/* A *sighting* is a finding in one target. These put one under `also`, and take them apart again.
 */
void finding_add_sighting(json_t *finding, const json_t *other);
json_t *finding_sightings(const json_t *finding);
json_t *findings_sightings(const json_t *findings);
json_t *finding_ids_in(const json_t *sightings, const char *target);

/* Whether two are of one family, and the cause of the first is a part of the other's, and not all
 * of it. */
bool finding_explains(const json_t *simpler, const json_t *wider);

#endif
