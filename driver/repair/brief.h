/* What an agent is told, as Markdown. */
#ifndef TWINCALL_REPAIR_BRIEF_H
#define TWINCALL_REPAIR_BRIEF_H

#include "model/report.h"
#include "subject/subject.h"

/* Each finding with its witness, values and test; the diff; and the source of what caused them. */
char *brief_compose(const Subject *subject, const Report *report);

/* The same brief, for an agent whose last edit could not be judged. */
char *brief_with_objection(const char *brief, const char *objection);

#endif
