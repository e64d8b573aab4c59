/* The inputs that the project already has: in its tests, data files, docs and dictionaries. */
#ifndef TWINCALL_WORKER_SEEDS_H
#define TWINCALL_WORKER_SEEDS_H

#include "seed_file.h"

#include <stdbool.h>
#include <stddef.h>

enum { TC_INPUT_SEEDS = TC_FILE_SEED | TC_TEXT_SEED };

struct tc_seed {
  const uint8_t *bytes;
  size_t size;
  const char *file; /* that it came from, relative to the root; "" for a keyword of the code */
  enum tc_seed_kind kind;
  bool is_of_patch;
};

/* Loads the plan's keywords and, unless `path` is NULL, the seeds in the driver's file. */
void tc_load_seeds(const char *path);
bool tc_has_seeds(void); /* other than words */

/* Now and then returns a seed to try unchanged, and otherwise NULL. Once each has had a turn, they
 * come ever less often. */
const struct tc_seed *tc_seed_that_is_due(void);
/* Makes seeds come as often as at first, for when the search first reaches a changed line. */
void tc_renew_seeds(void);

/* A *learned* seed is a text that was the first to reach a changed line. It may show more through
 * another function or executable. The two getters return NULL if there is none. */
void tc_learn_seed(const uint8_t *bytes, size_t size);
const struct tc_seed *tc_learned_seed(size_t index);
const struct tc_seed *tc_some_learned_seed(void);

/* These take a set of kinds and the largest size that will do, and return NULL if none fits. */

/* Short and promising ones come up more often, and those of the patch most. */
const struct tc_seed *tc_some_seed(unsigned kinds, size_t most);

/* Each in turn, the most promising first. A cursor starts at 0. */
const struct tc_seed *tc_next_seed(size_t *cursor, unsigned kinds, size_t most);

#endif
