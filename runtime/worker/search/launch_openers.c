/* *Openers* are the launches to try before any mutation. The *first trials* are the executable as
 * it is, then each case of a test or option of a tool. After them come the commands of the tests'
 * scripts, and each seed in each form that the executable may take. */
#include "launches.h"
#include "seeds.h"

#include <string.h>

enum { LONGEST_ARGUMENT = 4096, FIRST_OPTIONS = 128 };

static const struct tc_words *first_trials(const struct tc_executable *executable) {
  return executable->kind == TC_TOOL ? &executable->options : &executable->cases;
}

static size_t count_first_trials(const struct tc_executable *executable) {
  return tc_min(first_trials(executable)->count,
                executable->kind == TC_TOOL ? FIRST_OPTIONS : SIZE_MAX);
}

bool tc_has_first_trials_left(const struct tc_openers *openers,
                              const struct tc_executable *executable) {
  return openers->trials <= count_first_trials(executable);
}

/* The most promising cases come first. The rest start at a random offset, so that parallel jobs try
 * different ones. */
bool tc_next_first_trial(struct tc_openers *openers, struct tc_launch *launch) {
  const struct tc_executable *executable = launch->executable;
  const size_t fresh = executable->fresh_cases;
  const size_t others = count_first_trials(executable) - fresh;
  if (!tc_has_first_trials_left(openers, executable))
    return false;
  if (openers->trials++ == 0) {
    openers->shift = tc_below(others);
    return true;
  }
  const size_t turn = openers->trials - 2;
  const char *word = first_trials(executable)
                         ->items[turn < fresh ? turn : fresh + (turn + openers->shift) % others];
  tc_insert_detail(launch, 0,
                   executable->kind == TC_TOOL ? tc_argument_detail(word)
                                               : (struct tc_detail){.kind = TC_CASE, .name = word});
  return true;
}

static bool can_take(const struct tc_executable *executable, enum tc_sample_form form) {
  if (executable->kind == TC_TOOL)
    return executable->takes_input;
  if (executable->kind == TC_FOUND_HARNESS)
    return form == TC_AS_FILE;
  return executable->takes_input && executable->cases.count == 0 && form != TC_AS_ARGUMENT;
}

static bool offer(const struct tc_seed *seed, enum tc_sample_form form, struct tc_launch *launch) {
  const struct tc_input bytes = {seed->bytes, seed->size};
  if (launch->executable->kind == TC_FOUND_HARNESS) {
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_DATA, .value = bytes});
  } else if (form == TC_AS_COMMAND) {
    tc_launch_command(seed, launch);
  } else if (form == TC_AS_FILE) {
    tc_insert_detail(launch, 0, tc_file_detail(launch, bytes, seed->file));
    tc_insert_detail(launch, 1, tc_argument_detail(launch->details[0].name));
  } else if (form == TC_AS_STDIN) {
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_STDIN, .value = bytes});
  } else if (seed->size <= LONGEST_ARGUMENT && !memchr(seed->bytes, 0, seed->size)) {
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_ARGUMENT, .value = bytes});
  }
  return launch->count > 0;
}

bool tc_next_learned_sample(struct tc_openers *openers, struct tc_launch *launch) {
  enum { FORMS = TC_AS_COMMAND };
  for (const struct tc_seed *seed; (seed = tc_learned_seed(openers->learned_tries / FORMS));) {
    const enum tc_sample_form form = openers->learned_tries++ % FORMS;
    if (can_take(launch->executable, form) && offer(seed, form, launch))
      return true;
  }
  return false;
}

/* The sweep with the fewest tries relative to its gains. NULL once all are finished. */
static struct tc_sweep *neediest_sweep(struct tc_openers *openers,
                                       const struct tc_executable *executable) {
  struct tc_sweep *best = NULL;
  for (struct tc_sweep *sweep = openers->sweeps; sweep < openers->sweeps + TC_SAMPLE_FORMS; sweep++)
    if (!sweep->is_through && can_take(executable, sweep - openers->sweeps) &&
        (!best || sweep->tries * (best->gains + 1) * (best->gains + 1) <
                      best->tries * (sweep->gains + 1) * (sweep->gains + 1)))
      best = sweep;
  return best;
}

struct tc_sweep *tc_next_sample(struct tc_openers *openers, struct tc_launch *launch) {
  for (struct tc_sweep *sweep; (sweep = neediest_sweep(openers, launch->executable));) {
    const enum tc_sample_form form = sweep - openers->sweeps;
    const struct tc_seed *seed =
        tc_next_seed(&sweep->cursor, form == TC_AS_COMMAND ? TC_COMMAND_SEED : TC_INPUT_SEEDS,
                     TC_LONGEST_DETAIL);
    sweep->is_through = !seed;
    if (seed && offer(seed, form, launch)) {
      sweep->tries++;
      return sweep;
    }
  }
  return NULL;
}
