/* A harness to start from, for changed lines that the search did not get to. */
#ifndef TWINCALL_REPORT_SKELETON_H
#define TWINCALL_REPORT_SKELETON_H

#include "model/report.h"
#include "subject/subject.h"

/* Writes .twincall/skeleton.c and adds a note, if a harness could reach lines that did not run. */
void skeleton_offer(const Subject *subject, Report *report);

#endif
