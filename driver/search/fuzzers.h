/* The workers that search, one for each job. One that dies is replaced, and its death is kept in
 * the evidence, since the input that killed it went unchecked. */
#ifndef TWINCALL_SEARCH_FUZZERS_H
#define TWINCALL_SEARCH_FUZZERS_H

#include "search/confirm.h"

typedef struct Fuzzers Fuzzers;

Fuzzers *fuzzers_start(const Subject *subject, Evidence *evidence, Confirmer *confirmer,
                       double seconds_for_loading, GError **error);

/* Kills those that still run, and counts what they had reported. */
void fuzzers_free(Fuzzers *fuzzers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fuzzers, fuzzers_free)

/* Hands their findings to the confirmer, and deals with those that have ended. */
bool fuzzers_advance(Fuzzers *fuzzers, GError **error);

/* Asks them to finish the current input and exit. */
void fuzzers_stop(Fuzzers *fuzzers);
/* For workers that are slow to stop: tells them to abandon the input that they are running. */
void fuzzers_break_off(const Fuzzers *fuzzers);
bool fuzzers_are_stopping(const Fuzzers *fuzzers);
bool fuzzers_are_running(const Fuzzers *fuzzers);

/* The total so far, for the progress line. */
long long fuzzers_count_inputs(const Fuzzers *fuzzers);

#endif
