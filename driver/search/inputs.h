/* The corpus and the dictionary of a search. */
#ifndef TWINCALL_SEARCH_INPUTS_H
#define TWINCALL_SEARCH_INPUTS_H

#include "subject.h"

/* Fails if --corpus or --dict cannot be used. */
bool inputs_verify(const Options *options, GError **error);

/* Adds libFuzzer's arguments for both. New inputs go to the scratch folder at first: libFuzzer
 * deletes files as it finds shorter ones, which would upset another run. */
bool inputs_prepare(const Subject *subject, GPtrArray *arguments, GError **error);

/* Copies the new inputs to the kept corpus, and to --corpus. */
bool inputs_keep(const Subject *subject, GError **error);

#endif
