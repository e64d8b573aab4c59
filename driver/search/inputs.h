/* The corpus and the dictionary of a search. To convert the corpus between programs and bytes, the
 * worker must run each input. `seconds` limits that, and the remaining inputs are left out. */
#ifndef TWINCALL_SEARCH_INPUTS_H
#define TWINCALL_SEARCH_INPUTS_H

#include "subject/subject.h"

/* Fails if --corpus, --dict or --harness cannot be used. */
bool inputs_verify(const Options *options, GError **error);

/* Adds libFuzzer's arguments for the corpus and the dictionary. New inputs go to a scratch folder
 * first: libFuzzer deletes files as it finds shorter ones, which would upset a concurrent run. */
bool inputs_prepare(const Subject *subject, GPtrArray *arguments, double seconds, GError **error);

/* The constants of the changed code and the entries of --dict, as a libFuzzer dictionary. */
GString *inputs_dictionary(const Subject *subject, GError **error);

/* A folder that holds the kept corpus as libFuzzer reads it. Each harness has its own corpus, of
 * bytes. Sequences of calls are kept as programs. */
char *inputs_load_kept(const Subject *subject, double seconds, GError **error);

/* Copies the new inputs to the kept corpus, and to --corpus. */
bool inputs_keep(const Subject *subject, double seconds, GError **error);

/* A number that changes whenever a worker adds an input. */
gint64 inputs_last_change(const Subject *subject);

char *inputs_proposed_path(const Subject *subject); /* the folder that inputs_share creates */

/* Hands the solver's inputs to the running workers, which run and mutate them. Call it at most once
 * for each search. */
bool inputs_share(const Subject *subject, const GPtrArray *programs, const GPtrArray *hex_inputs,
                  GError **error);

#endif
