/* The rules that turn evidence into verdicts. A row is inconclusive until shown to be otherwise. */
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

/* If calls of an unchanged function could not be followed, and that makes the verdict inconclusive,
 * returns why. Otherwise NULL. */
char *verdict_why_helper_matters(const Subject *subject, const Evidence *evidence,
                                 const Tally *tally);

#endif
