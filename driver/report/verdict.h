/* The rules that turn evidence into verdicts. Nothing is plausible unless it was seen to run. */
#ifndef TWINCALL_REPORT_VERDICT_H
#define TWINCALL_REPORT_VERDICT_H

#include "model/evidence.h"
#include "subject/subject.h"

/* The report's `targets`: each target, then each gap as an inconclusive one. */
json_t *verdict_judge_targets(const Subject *subject, const Evidence *evidence);

/* The changed functions of which nothing ran. */
GHashTable *verdict_idle_functions(const Subject *subject, const Evidence *evidence);

/* Why a row that has `unmet` is inconclusive, or NULL if it no longer is. */
char *verdict_why_unmet(const json_t *row);

json_t *verdict_of_gap(const json_t *gap);

/* The gravest verdict among the targets. */
const char *verdict_overall(const json_t *targets);

/* Why the calls of an unchanged function that could not be followed make the verdict inconclusive;
 * NULL if they do not. */
char *verdict_why_helper_matters(const Subject *subject, const Evidence *evidence,
                                 const json_t *counts);

#endif
