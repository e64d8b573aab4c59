/* What the files that start a worker share. */
#ifndef TWINCALL_WORKER_ENTRY_H
#define TWINCALL_WORKER_ENTRY_H

#include "worker/findings/findings.h"
#include "worker/search/search.h"

#include <dirent.h>

/* feeders.c */
const struct tc_feeder *tc_feeder_of(const struct tc_callable *harness); /* NULL for sequences */

/* corpus.c: inputs in files. */
struct tc_input tc_read_file(const char *path); /* it lasts until the next call */
void tc_translate_folder(const struct tc_examiner *examiner, const char *from, const char *to,
                         bool to_programs);

/* A folder of proposed inputs, which the driver may create while the search runs. It is read
 * once. */
struct tc_inbox {
  const char *path;
  DIR *folder; /* NULL until the folder exists */
};
void tc_look_into_inbox(struct tc_inbox *inbox);
bool tc_next_proposed(struct tc_runner *runner, struct tc_inbox *inbox, struct tc_input *input);

#endif
