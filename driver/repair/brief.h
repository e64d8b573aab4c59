/* The brief: the Markdown that `twincall repair` gives the agent. */
#ifndef TWINCALL_REPAIR_BRIEF_H
#define TWINCALL_REPAIR_BRIEF_H

#include "model/report.h"
#include "subject/subject.h"

/* Each finding with its witness, values and test; the diff; and the source of what caused them. */
char *brief_compose(const Subject *subject, const Report *report);

/* The same brief, headed by the reason why the agent's last edit was rejected. */
char *brief_with_objection(const char *brief, const char *objection);

#endif
