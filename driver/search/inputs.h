/* The corpus and the dictionary of a search. Turning programs into bytes or back takes a run of
 * each, and stops after the given seconds. */
#ifndef TWINCALL_SEARCH_INPUTS_H
#define TWINCALL_SEARCH_INPUTS_H

#include "subject/subject.h"

/* Fails if --corpus, --dict or --harness cannot be used. */
bool inputs_verify(const Options *options, GError **error);

/* Adds libFuzzer's arguments for both. New inputs go to the scratch folder at first: libFuzzer
 * deletes files as it finds shorter ones, which would upset another run. */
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

char *inputs_proposed_path(const Subject *subject); /* where the next function puts them */

/* Once for each search. Each running worker runs them before it ends, and searches around them. */
bool inputs_share(const Subject *subject, const GPtrArray *programs, const GPtrArray *hex_inputs,
                  GError **error);

#endif
