/* The rules that turn evidence into verdicts. Nothing is plausible unless it was seen to run. */
#ifndef TWINCALL_REPORT_VERDICT_H
#define TWINCALL_REPORT_VERDICT_H

#include "model/evidence.h"
#include "subject/subject.h"

/* Fills an empty list with a Row for each target, and then one for each gap. `accounts` may be
 * NULL. */
void verdict_judge_targets(const Subject *subject, const Evidence *evidence,
                           const GPtrArray *accounts, GPtrArray *rows);

/* The changed functions of which nothing ran. */
GHashTable *verdict_idle_functions(const Subject *subject, const Evidence *evidence);

/* Why a row that has `unmet` is inconclusive, or NULL if it no longer is. */
char *verdict_why_unmet(const Row *row, const GPtrArray *accounts);

/* Some calls of an unchanged function could not be followed. Returns why that makes the verdict
 * inconclusive, or NULL if it does not. */
char *verdict_why_helper_matters(const Subject *subject, const Evidence *evidence,
                                 const Tally *tally);

#endif
