/* *Retelling* keeps the calls of an input that came near the change, and replaces only its text.
 * The general mutator would do that too rarely. */
#include "search.h"

#include <string.h>

enum { LONGEST_RETOLD = 512 };

/* A text on the frontier was trimmed to just reach its waypoint. A seed that shares a word with it
 * may show how such a text continues. */
static struct tc_input related_seed(struct tc_input text) {
  const struct tc_seed *seed = tc_related_seed(text, LONGEST_RETOLD);
  return seed ? (struct tc_input){seed->bytes, seed->size} : (struct tc_input){0};
}

/* A few punctuation marks. With no seed to start from, the shortest texts are likeliest to be
 * valid. */
static struct tc_input marks(void) {
  static uint8_t bytes[TC_LONGEST_BLOB];
  return (struct tc_input){bytes, tc_write_marks(bytes, sizeof bytes)};
}

/* Nests or lists the text's bracketed groups. Coverage does not lead to new shapes of a tree, since
 * the code that walks it has soon run all its lines. */
static struct tc_input regrouped(struct tc_input text) {
  static uint8_t bytes[2 * LONGEST_RETOLD];
  memcpy(bytes, text.bytes, text.size);
  return (struct tc_input){bytes, tc_regroup_text(bytes, text.size, sizeof bytes)};
}

size_t tc_retell(struct tc_runner *runner, uint8_t *out, size_t most) {
  struct tc_input source;
  const bool has_run_change = !tc_one_in(3) && tc_recall_path(&source);
  if (!has_run_change && !(tc_seeks_lines(runner) && tc_recall_frontier(runner, &source)))
    return 0;
  const struct tc_feeder *feeder = tc_choose_feeder(runner, source);
  struct tc_input text = feeder->main_text(source);
  if (!feeder->plant || text.size == 0 || text.size > LONGEST_RETOLD)
    return 0;
  text = has_run_change ? regrouped(text) : tc_one_in(2) ? related_seed(text) : marks();
  return text.size ? feeder->plant(source, text, out, most) : 0;
}
