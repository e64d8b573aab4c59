/* What the files that start a worker share. */
#ifndef TWINCALL_WORKER_ENTRY_H
#define TWINCALL_WORKER_ENTRY_H

#include "worker/findings/findings.h"
#include "worker/search/search.h"

/* feeders.c */
extern const struct tc_feeder tc_sequence_feeder;
extern const struct tc_feeder tc_harness_feeder;

/* corpus.c: inputs in files. */
struct tc_input tc_read_file(const char *path); /* it lasts until the next call */
void tc_translate_folder(const struct tc_examiner *examiner, const char *from, const char *to,
                         bool to_programs);

#endif
