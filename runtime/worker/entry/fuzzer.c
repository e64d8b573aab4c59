/* The worker's side of libFuzzer's interface. */
#include "core/registry.h"
#include "entry.h"
#include "worker/search/launches.h"
#include "worker/search/solo.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int LLVMFuzzerInitialize(int *argc, char ***argv);
EXPORTED int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
EXPORTED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
EXPORTED size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size,
                                          const uint8_t *second, size_t second_size, uint8_t *out,
                                          size_t most, unsigned seed);
EXPORTED const char *__asan_default_options(void);
EXPORTED const char *__ubsan_default_options(void);

enum { ONE_PATIENT_RUN_IN = 128, ONE_RECALLED_IN = 3, ONE_LEARNED_SEED_IN = 48 };
enum { INPUTS_BETWEEN_CLEANINGS = 4096 };
static const uint64_t between_reports = 500000000;

/* libFuzzer passes no context, so the state of each layer lives here, and points to the lower
 * ones. */
static struct {
  struct tc_sides sides;
  struct tc_caller caller;
  struct tc_judge judge;
  struct tc_runner runner;
  struct tc_examiner examiner;
  struct tc_inbox inbox;
  bool is_proposal_due; /* the next input came from the inbox */
  uint64_t runs_on_failures;
  bool is_launch_due; /* run a launch in place of libFuzzer's next input */
} worker;

#define ASAN_OPTIONS "detect_leaks=0:allocator_may_return_null=1:handle_abort=1:handle_sigill=1"

/* An exported target may run on a machine without our symbolizer. This uses a raw system call,
 * since ASan intercepts libc and is not initialised yet. */
const char *__asan_default_options(void) {
  return syscall(SYS_access, TWINCALL_SYMBOLIZER, X_OK) == 0 ? ASAN_OPTIONS
             ":external_symbolizer_path=" TWINCALL_SYMBOLIZER
                                                             : ASAN_OPTIONS;
}

const char *__ubsan_default_options(void) {
  return "print_stacktrace=1";
}

static const char *setting(const char *name, const char *preset) {
  const char *value = getenv(name);
  return value && *value ? value : preset;
}

static bool is_set(const char *name) {
  return strcmp(setting(name, "0"), "1") == 0;
}

static _Noreturn void stop(const struct tc_examiner *examiner) {
  tc_announce_progress(examiner);
  _exit(0);
}

static void ask_to_stop(int number) {
  (void)number;
  worker.sides.is_stopping = true;
}

/* Handles SIGUSR1, which the driver sends repeatedly once --time is over, since no limit is checked
 * during a call into libc. If the old side is running, the worker ends at once. If the new side is,
 * or a difference is being confirmed, it ends after PATIENCE signals without progress. Time in
 * other calls or in comparing is not held against the new side. */
static void break_off(int number) {
  enum { PATIENCE = 10 };
  static uint64_t place;
  static unsigned signals;
  struct tc_sides *sides = &worker.sides;
  (void)number;
  const bool is_running = tc_is_running_side(sides->thread);
  const uint64_t now = tc_mix(worker.runner.runs, sides->has_suspect ? 0 : sides->call);
  signals = place == now && (is_running || sides->has_suspect) ? signals + 1 : 0;
  place = now;
  const bool may_differ = sides->has_suspect || sides->thread->side == TC_NEW;
  if (!is_running || (may_differ && signals < PATIENCE))
    return;
  if (may_differ)
    tc_count_unchecked(sides, "the time was over in the middle of a slow input");
  sides->thread->phase = TC_OUTSIDE;
  stop(&worker.examiner);
}

/* A large input is refused rather than cut, since the outcome of a part would pass for the
 * whole's. */
static bool is_past_limit(size_t size) {
  if (size > TC_HARNESS_INPUT_BYTES)
    (void)fputs("twincall: an input is larger than the limit of 1 MiB, and was not run\n", stderr);
  return size > TC_HARNESS_INPUT_BYTES;
}

static struct tc_input input_to_replay(const struct tc_examiner *examiner, const char *path) {
  struct tc_input given = tc_read_file(path);
  char reason[TC_TALLY_TEXT];
  struct tc_text why = tc_text_in(reason, sizeof reason);
  if (!given.bytes)
    tc_die("cannot read the input to replay");
  if (is_set("TWINCALL_WORKER_IS_PROGRAM") &&
      !tc_read_program(examiner->runner, (const char *)given.bytes, given.size, TC_BY_THE_CLOCK,
                       &given, &why)) {
    tc_announce_misfit(examiner, reason);
    stop(examiner);
  }
  if (is_past_limit(given.size))
    _exit(EXIT_FAILURE);
  return given;
}

static _Noreturn void replay(const struct tc_examiner *examiner, const char *path) {
  struct tc_runner *runner = examiner->runner;
  const struct tc_input given = input_to_replay(examiner, path);
  runner->inputs = 1;
  runner->is_replay = true;
  if (is_set("TWINCALL_WORKER_SANITIZER_REPORT")) {
    tc_choose_feeder(runner, given)->run_new_side(runner, given);
    stop(examiner);
  }
  tc_examine(examiner, given, TC_BY_THE_CLOCK);
  if (is_set("TWINCALL_WORKER_MUST_BE_FIXED"))
    tc_demand_fix(examiner, given);
  tc_announce_outcome(examiner);
  if (is_set("TWINCALL_WORKER_TELLS_MEANING")) {
    tc_execute(
        runner, given,
        &(struct tc_trial){.patience = TC_BY_THE_CLOCK, .is_observed = true, .sought = UINT32_MAX});
    tc_announce_meaning(examiner, given);
  }
  stop(examiner);
}

static void read_settings(struct tc_examiner *examiner) {
  struct tc_sides *sides = examiner->sides;
  struct tc_text log = tc_text_in(tc_options.log, sizeof tc_options.log);
  tc_print(&log, "%s", setting("TWINCALL_WORKER_EVENTS", "/dev/stdout"));
  sides->timeout = strtod(setting("TWINCALL_WORKER_TIMEOUT", "5"), NULL);
  sides->timeout = sides->timeout > 0 ? sides->timeout : 1e9;
  size_t megabytes = strtoul(setting("TWINCALL_WORKER_RSS_LIMIT_MB", "2048"), NULL, 10);
  sides->memory_limit = megabytes ? megabytes << 20 : SIZE_MAX / 2;
  examiner->judge->is_strict = is_set("TWINCALL_WORKER_STRICT_STATE");
  examiner->crashes_on_finding = is_set("TWINCALL_WORKER_CRASH_ON_FINDING");
  examiner->budget = (uint64_t)(strtod(setting("TWINCALL_WORKER_SECONDS", "0"), NULL) * 1e9);
  examiner->known_ids = setting("TWINCALL_WORKER_KNOWN", "");
  tc_launch_state()->root = setting("TWINCALL_WORKER_ROOT", NULL);
  examiner->runner->is_repeatable = is_set("TWINCALL_WORKER_IS_REPEATABLE");
  tc_open_launch_pool(examiner->runner->is_repeatable);
  examiner->ignored_paths = setting("TWINCALL_WORKER_IGNORE", "");
}

/* The worker handles faults and limits itself, whatever flags a fuzzing cluster passes; the last
 * flag wins. The entropic schedule is off, since it takes a sixth of the time on a large corpus. */
static void add_own_flags(int *argc, char ***argv) {
  static char flags[][24] = {"-rss_limit_mb=0", "-malloc_limit_mb=0",   "-detect_leaks=0",
                             "-handle_segv=0",  "-handle_bus=0",        "-handle_ill=0",
                             "-handle_fpe=0",   "-use_value_profile=1", "-entropic=0"};
  const size_t count = sizeof flags / sizeof *flags;
  char **longer = (char **)tc_keep((*argc + count + 1) * sizeof *longer);
  memcpy((void *)longer, (void *)*argv, *argc * sizeof *longer);
  for (size_t i = 0; i < count; i++)
    longer[(*argc)++] = flags[i];
  *argv = longer;
}

static void assemble(void) {
  struct tc_sides *sides = &worker.sides;
  tc_open_sides(sides);
  worker.caller.sides = sides;
  tc_open_judge(&worker.judge, &worker.caller);
  worker.runner = (struct tc_runner){
      .sides = sides, .caller = &worker.caller, .judge = &worker.judge, .feeder_of = tc_feeder_of};
  tc_choose_feeder(&worker.runner, (struct tc_input){0});
  worker.examiner = (struct tc_examiner){
      .sides = sides, .caller = &worker.caller, .judge = &worker.judge, .runner = &worker.runner};
  tc_register_callbacks(&worker.caller);
  tc_register_harness(&worker.runner);
  tc_register_own_models();
}

static void announce_at_exit(void) {
  struct tc_examiner *examiner = &worker.examiner;
  tc_announce_progress(examiner);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  struct tc_examiner *examiner = &worker.examiner;
  assemble();
  read_settings(examiner);
  add_own_flags(argc, argv);
  worker.inbox.path = setting("TWINCALL_WORKER_PROPOSED", NULL);
  tc_load_seeds(setting("TWINCALL_WORKER_SEEDS", NULL));
  if (examiner->crashes_on_finding)
    return 0;

  /* libFuzzer leaves alone a signal that already has a handler. */
  struct sigaction stopping = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &stopping, NULL);
  sigaction(SIGINT, &stopping, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = break_off, .sa_flags = SA_RESTART}, NULL);
  const char *replayed = setting("TWINCALL_WORKER_REPLAY", NULL);
  if (replayed)
    replay(examiner, replayed);
  const char *translated = setting("TWINCALL_WORKER_TRANSLATE", NULL);
  if (translated) {
    tc_translate_folder(examiner, translated, setting("TWINCALL_WORKER_INTO", "."),
                        is_set("TWINCALL_WORKER_TO_PROGRAMS"));
    stop(examiner);
  }
  (void)atexit(announce_at_exit);
  return 0;
}

/* More calls nearly always count as more coverage, and a corpus of long sequences is slow. So long
 * sequences always run, but the length that may be kept rises only as the search goes on. */
static bool is_too_long(const struct tc_runner *runner) {
  enum { FIRST_LIMIT = 10, STEP = 4, INPUTS_BEFORE_A_STEP = 1 << 14 };
  size_t doublings = 63 - __builtin_clzll(1 + runner->inputs / INPUTS_BEFORE_A_STEP);
  return runner->feeder->has_calls && runner->sides->cost > FIRST_LIMIT + STEP * doublings;
}

/* Runs the input that has just run again, with some of its requests failing in turn. */
static void try_failures(const struct tc_examiner *examiner, struct tc_input input) {
  static struct tc_sequence failing;
  struct tc_runner *runner = examiner->runner;
  struct tc_request picked[TC_MOST_PICKED_FAILURES];
  struct tc_call calls[TC_MOST_CALLS];
  const uint64_t runs_before = runner->runs;
  const size_t count = tc_pick_failures(runner, input, worker.runs_on_failures, picked);
  for (size_t i = 0; i < count && !examiner->sides->is_stopping; i++) {
    const struct tc_circumstance failure = {.kind = picked[i].kind, .number = picked[i].number};
    tc_load(&failing, input);
    tc_split_input(input, calls);
    if (!tc_add_circumstance(&failing, &calls[picked[i].call], &failure))
      continue;
    examiner->sides->was_slow = false;
    tc_examine(examiner, tc_view(&failing), TC_QUICK);
    tc_keep_leads(examiner->judge, tc_view(&failing));
  }
  worker.runs_on_failures += runner->runs - runs_before;
}

enum { ONE_RUN_ELSEWHERE_IN = 64, ONE_RETOLD_IN = 10 };

static void examine_and_learn(const struct tc_examiner *examiner, struct tc_input input,
                              enum tc_patience patience) {
  const size_t before = tc_count_changed_probes_run();
  tc_examine(examiner, input, patience);
  if (tc_count_changed_probes_run() == before)
    return;
  const struct tc_input text = tc_choose_feeder(examiner->runner, input)->main_text(input);
  tc_learn_seed(text.bytes, text.size);
}

static bool has_lines_left(const struct tc_judge *judge) {
  const struct tc_plan *plan = &__twincall_plan;
  for (size_t i = 0; i < plan->probe_count; i++)
    if (plan->probe_flags[i] & TC_PROBE_IS_CHANGED && !(judge->probes_run[i] & TC_RAN_CLEAN))
      return true;
  return false;
}

/* These return whether libFuzzer is to keep the input, if it has new coverage. */
static bool try_input(const struct tc_examiner *examiner, struct tc_input input) {
  struct tc_runner *runner = examiner->runner;
  const bool is_patient = runner->inputs % ONE_PATIENT_RUN_IN == 0 || tc_has_large_number();
  if (input.size == 0 && tc_harness_of(input) && !tc_is_single())
    tc_try_null_data(runner);
  const uint64_t start = tc_read_meter(runner);
  const bool was_solo = !is_patient && tc_solo_run_suffices(runner, input);
  if (!was_solo) {
    examine_and_learn(examiner, input, is_patient ? TC_PATIENT : TC_QUICK);
    tc_note_full_run(runner);
  }
  bool is_first = tc_keep_leads(examiner->judge, input);
  is_first |= tc_learn_from(runner, input, is_first);
  const bool is_kept = !examiner->sides->was_slow && (is_first || !is_too_long(runner));
  tc_note_cost(input, tc_read_meter(runner) - start, is_kept);
  if (tc_has_request_failed(&examiner->sides->requesting))
    return false; /* it costs several runs, and try_failures can derive it again */
  if (!was_solo)
    try_failures(examiner, input);
  /* Some lines run only with blocks at other addresses, as when two pointers collide in a table. */
  if (is_kept && !was_solo && runner->inputs % ONE_RUN_ELSEWHERE_IN == 1 && !tc_is_single() &&
      has_lines_left(examiner->judge))
    tc_scout_for_lines(runner, input, runner->inputs);
  return is_kept;
}

static bool try_launch(const struct tc_examiner *examiner) {
  const struct tc_input launch = tc_next_launch(examiner->runner);
  examine_and_learn(examiner, launch, tc_patience_of_launch());
  if (examiner->sides->was_slow && tc_give_launch_patience()) {
    examiner->sides->was_slow = false;
    tc_examine(examiner, launch, TC_PATIENT);
  }
  tc_review_launch(examiner->runner, launch, tc_keep_leads(examiner->judge, launch));
  worker.is_launch_due = false;
  return false;
}

static _Noreturn void end_search(const struct tc_examiner *examiner) {
  tc_look_into_inbox(&worker.inbox);
  for (struct tc_input input; tc_next_proposed(examiner->runner, &worker.inbox, &input);)
    tc_examine(examiner, input, TC_PATIENT);
  stop(examiner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static uint64_t last_report;
  struct tc_examiner *examiner = &worker.examiner;
  struct tc_runner *runner = examiner->runner;
  struct tc_sides *sides = examiner->sides;
  if (sides->is_stopping && !worker.is_proposal_due)
    end_search(examiner);
  worker.is_proposal_due = false;
  if (is_past_limit(size))
    return -1;
  if (++runner->inputs % INPUTS_BETWEEN_CLEANINGS == 0)
    tc_give_back_memory(examiner->judge);
  sides->was_slow = false;
  tc_forget_passes();
  tc_forget_comparisons();
  const bool is_launch = worker.is_launch_due;
  const uint64_t effort_before = sides->effort;
  bool is_kept =
      is_launch ? try_launch(examiner) : try_input(examiner, (struct tc_input){data, size});
  if (!is_launch)
    tc_pay_for_input(sides, sides->effort - effort_before);
  if (tc_coarse_now() - last_report > between_reports) {
    last_report = tc_coarse_now();
    tc_look_into_inbox(&worker.inbox);
    tc_announce_progress(examiner);
  }
  return is_kept ? 0 : -1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  tc_reset_chance(seed);
  struct tc_runner *runner = &worker.runner;
  struct tc_input proposed;
  worker.is_proposal_due = tc_next_proposed(runner, &worker.inbox, &proposed);
  if (worker.is_proposal_due) {
    memcpy(data, proposed.bytes, tc_min(proposed.size, most));
    return tc_min(proposed.size, most);
  }
  worker.is_launch_due = tc_is_launch_due();
  if (worker.is_launch_due)
    return tc_max(size, 1);
  if (tc_is_tampering_due(runner))
    tc_tamper(runner);
  const size_t retold = tc_one_in(ONE_RETOLD_IN) ? tc_retell(runner, data, most) : 0;
  if (retold)
    return retold;
  struct tc_input source = tc_affordable_source((struct tc_input){data, size});
  const struct tc_seed *due = tc_seed_that_is_due();
  /* At times, start from a lead or an input near the change instead. libFuzzer goes on to mutate
   * the result several times, so this need not happen often. */
  if (!tc_is_single() && (due || tc_one_in(ONE_RECALLED_IN)) &&
      !((due || !tc_one_in(tc_seeks_lines(runner) ? 5 : 3)) && tc_recall_near(runner, &source)))
    tc_recall_lead(tc_random(), &source);
  else if (!due && tc_one_in(ONE_LEARNED_SEED_IN))
    due = tc_some_learned_seed();
  const struct tc_feeder *feeder = tc_choose_feeder(runner, source);
  size = due && feeder->plant
             ? feeder->plant(source, (struct tc_input){due->bytes, due->size}, data, most)
             : 0;
  return size ? size : feeder->mutate(runner, source, data, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t most, unsigned seed) {
  tc_reset_chance(~(uint64_t)seed);
  /* Launches take turns from the cross-over too. Otherwise quick ones would use up the mutator's
   * turns, and sequences would only ever be crossed. */
  worker.is_launch_due = tc_is_launch_due();
  if (worker.is_launch_due) {
    memcpy(out, first, tc_min(first_size, most));
    return tc_max(tc_min(first_size, most), 1);
  }
  const struct tc_input one = tc_affordable_source((struct tc_input){first, first_size});
  const struct tc_input other = {second, second_size};
  const struct tc_feeder *feeder = tc_choose_feeder(&worker.runner, one);
  if (!feeder->cross || __twincall_plan.callable_count == 0 ||
      tc_harness_of(one) != tc_harness_of(other))
    return 0;
  return feeder->cross(&worker.runner, one, other, out, most);
}
