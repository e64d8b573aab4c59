/* From a worker's event to a finding of the report, which points at a line of the patch. */
#ifndef TWINCALL_REPORT_FINDING_H
#define TWINCALL_REPORT_FINDING_H

#include "subject.h"

/* `progress` is that of the replay, and tells which changed blocks the witness runs. */
json_t *finding_from_event(const Subject *subject, const json_t *event, const json_t *progress);

#endif
