/* The report on one configuration, from its subject and the evidence. */
#ifndef TWINCALL_REPORT_ASSEMBLE_H
#define TWINCALL_REPORT_ASSEMBLE_H

#include "model/evidence.h"
#include "subject/subject.h"

Report *report_assemble(const Subject *subject, const Evidence *evidence);
Settings *report_settings(const Subject *subject);

#endif
