/* What to run before anything is known: an executable as it is, each case of a test, and each of
 * the project's samples in each way that an executable may take it. */
#include "launches.h"
#include "seeds.h"

#include <string.h>

enum form { AS_FILE, AS_STDIN, AS_ARGUMENT, FORMS };
enum { LONGEST_ARGUMENT = 4096 };

/* Each job starts at another case. */
bool tc_next_case(struct tc_openers *openers, struct tc_launch *launch) {
  const struct tc_words *cases = &launch->executable->cases;
  if (openers->cases > cases->count)
    return false;
  if (openers->cases++ == 0) {
    openers->first_case = tc_below(cases->count);
    return true;
  }
  const char *name = cases->items[(openers->first_case + openers->cases) % cases->count];
  tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_CASE, .name = name});
  return true;
}

static bool offer(const struct tc_seed *seed, enum form form, struct tc_launch *launch) {
  const struct tc_input bytes = {seed->bytes, seed->size};
  const enum tc_executable_kind kind = launch->executable->kind;
  if (kind == TC_FOUND_HARNESS) {
    if (form == AS_FILE)
      tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_DATA, .value = bytes});
  } else if (form == AS_FILE) {
    tc_insert_detail(launch, 0, tc_file_detail(launch, bytes, seed->file));
    tc_insert_detail(launch, 1, tc_argument_detail(launch->details[0].name));
  } else if (form == AS_STDIN) {
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_STDIN, .value = bytes});
  } else if (kind == TC_TOOL && seed->size <= LONGEST_ARGUMENT &&
             !memchr(seed->bytes, 0, seed->size)) {
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_ARGUMENT, .value = bytes});
  }
  return launch->count > 0;
}

bool tc_next_sample(struct tc_openers *openers, struct tc_launch *launch) {
  if (!launch->executable->takes_input)
    return false;
  do {
    if (openers->forms % FORMS == 0)
      openers->seed = tc_next_seed(&openers->seed_cursor, TC_INPUT_SEEDS, TC_LONGEST_DETAIL);
  } while (openers->seed && !offer(openers->seed, openers->forms++ % FORMS, launch));
  return openers->seed;
}
