/* The worker's side of libFuzzer's interface. */
#include "core/registry.h"
#include "mutation.h"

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

enum { ONE_PATIENT_RUN_IN = 128, ONE_LEAD_IN = 2, PILED_CHANGES = 2, ONE_OWN_CHANGE_IN = 16 };
enum { INPUTS_BETWEEN_CLEANINGS = 4096 };
static const uint64_t between_reports = 500000000;
static struct tc_sequence input;

#define ASAN_OPTIONS "detect_leaks=0:allocator_may_return_null=1:handle_abort=1:handle_sigill=1"

/* An exported target runs where our symbolizer may not be. ASan is not up yet to intercept libc. */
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

static void ask_to_stop(int number) {
  (void)number;
  tc_worker.is_stopping = true;
}

static _Noreturn void stop(void) {
  tc_announce_progress();
  _exit(0);
}

/* It is refused whole, since a part could pass for it. */
static bool is_past_limit(size_t size) {
  if (size > TC_HARNESS_INPUT_BYTES)
    (void)fputs("twincall: an input is larger than the limit of 1 MiB, and was not run\n", stderr);
  return size > TC_HARNESS_INPUT_BYTES;
}

static struct tc_input input_to_replay(const char *path) {
  struct tc_input given = tc_read_file(path);
  char reason[TC_TALLY_TEXT];
  struct tc_text why = tc_text_in(reason, sizeof reason);
  if (!given.bytes)
    tc_die("cannot read the input to replay");
  if (is_set("TWINCALL_WORKER_IS_PROGRAM") &&
      !tc_read_program((const char *)given.bytes, given.size, TC_BY_THE_CLOCK, &given, &why)) {
    tc_announce_misfit(reason);
    stop();
  }
  if (is_past_limit(given.size))
    _exit(EXIT_FAILURE);
  return given;
}

static _Noreturn void replay(const char *path) {
  const struct tc_input given = input_to_replay(path);
  tc_worker.inputs = 1;
  tc_worker.is_replay = true;
  if (is_set("TWINCALL_WORKER_SANITIZER_REPORT")) {
    tc_execute_new_side(given);
    stop();
  }
  tc_examine(given, TC_BY_THE_CLOCK);
  if (is_set("TWINCALL_WORKER_MUST_BE_FIXED"))
    tc_demand_fix(given);
  tc_announce_outcome();
  if (is_set("TWINCALL_WORKER_TELLS_MEANING")) {
    tc_execute(given, &(struct tc_trial){
                          .patience = TC_BY_THE_CLOCK, .is_observed = true, .sought = UINT32_MAX});
    tc_announce_meaning(given);
  }
  stop();
}

static void read_settings(void) {
  struct tc_text log = tc_text_in(tc_options.log, sizeof tc_options.log);
  tc_print(&log, "%s", setting("TWINCALL_WORKER_EVENTS", "/dev/stdout"));
  tc_worker.timeout = strtod(setting("TWINCALL_WORKER_TIMEOUT", "5"), NULL);
  tc_worker.timeout = tc_worker.timeout > 0 ? tc_worker.timeout : 1e9;
  size_t megabytes = strtoul(setting("TWINCALL_WORKER_RSS_LIMIT_MB", "2048"), NULL, 10);
  tc_worker.memory_limit = megabytes ? megabytes << 20 : SIZE_MAX / 2;
  tc_worker.is_strict = is_set("TWINCALL_WORKER_STRICT_STATE");
  tc_worker.crashes_on_finding = is_set("TWINCALL_WORKER_CRASH_ON_FINDING");
  tc_worker.known_ids = setting("TWINCALL_WORKER_KNOWN", "");
  tc_worker.ignored_paths = setting("TWINCALL_WORKER_IGNORE", "");
}

/* Faults and limits are ours to handle, whatever a cluster asks for; the last flag wins. With a
 * large corpus, the entropic schedule took a sixth of the time. */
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

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  const struct tc_plan *plan = &__twincall_plan;
  read_settings();
  tc_worker.thread = tc_thread_create();
  if (!tc_worker.thread)
    tc_die("out of memory");
  tc_worker.thread->apart = &tc_worker.apart;
  tc_worker.apart.is_out_of_time = tc_is_out_of_time;
  tc_worker.tallies = tc_keep(plan->callable_count * sizeof *tc_worker.tallies);
  for (size_t i = 0; i < plan->callable_count; i++)
    tc_worker.tallies[i].name = plan->callables[i].name;
  tc_worker.has_had_effects = tc_keep(plan->callable_count);
  tc_worker.slowness = tc_keep(plan->callable_count);
  tc_worker.probes_run = tc_keep(plan->probe_count + 1);
  tc_open_world();
  tc_register_callbacks();
  tc_register_own_models();
  add_own_flags(argc, argv);
  if (tc_worker.crashes_on_finding)
    return 0;

  /* libFuzzer leaves alone a signal that already has a handler. */
  struct sigaction stopping = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &stopping, NULL);
  sigaction(SIGINT, &stopping, NULL);
  const char *replayed = setting("TWINCALL_WORKER_REPLAY", NULL);
  if (replayed)
    replay(replayed);
  const char *translated = setting("TWINCALL_WORKER_TRANSLATE", NULL);
  if (translated) {
    tc_translate_folder(translated, setting("TWINCALL_WORKER_INTO", "."),
                        is_set("TWINCALL_WORKER_TO_PROGRAMS"));
    stop();
  }
  (void)atexit(tc_announce_progress);
  return 0;
}

/* More calls nearly always count as more coverage, and a corpus of long sequences is slow. They are
 * run from the start, but kept only as the search goes on. */
static bool is_too_long(void) {
  enum { FIRST_LIMIT = 10, STEP = 4, INPUTS_BEFORE_A_STEP = 1 << 14 };
  size_t doublings = 63 - __builtin_clzll(1 + tc_worker.inputs / INPUTS_BEFORE_A_STEP);
  return !tc_has_harness() && tc_worker.cost > FIRST_LIMIT + STEP * doublings;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static uint64_t last_report;
  if (tc_worker.is_stopping)
    stop();
  if (is_past_limit(size))
    return -1;
  const struct tc_input given = {data, size};
  if (++tc_worker.inputs % INPUTS_BETWEEN_CLEANINGS == 0)
    tc_give_back_memory();
  tc_worker.was_slow = false;
  tc_examine(given, tc_worker.inputs % ONE_PATIENT_RUN_IN ? TC_QUICK : TC_PATIENT);
  bool is_first = tc_keep_leads(given);
  if (tc_coarse_now() - last_report > between_reports) {
    last_report = tc_coarse_now();
    tc_announce_progress();
  }
  return tc_worker.was_slow || (!is_first && is_too_long()) ? -1
                                                            : 0; /* keeps it out of the corpus */
}

static size_t give(uint8_t *data, size_t most) {
  size_t size = tc_min(input.size, most);
  memcpy(data, input.bytes, size);
  return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  struct tc_input source = {data, size};
  tc_seed(seed);
  /* libFuzzer piles a few changes on each input that it picks, so this happens rarely enough. */
  if (!tc_is_single() && tc_one_in((size_t)ONE_LEAD_IN * PILED_CHANGES))
    tc_recall_lead(tc_random(), &source);
  if (tc_has_harness()) {
    size = tc_min(source.size, most);
    memmove(data, source.bytes, size);
    if (size > 0 && tc_one_in(ONE_OWN_CHANGE_IN)) {
      tc_meet_expectation((struct tc_input){data, size}, data, size);
      return size;
    }
    return tc_one_in(ONE_OWN_CHANGE_IN) ? tc_change_text(data, size, most)
                                        : LLVMFuzzerMutate(data, size, most);
  }
  tc_load(&input, source);
  tc_mutate(&input);
  return give(data, most);
}

/* For a harness, LLVMFuzzerMutate crosses inputs in its own way. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t most, unsigned seed) {
  if (tc_has_harness())
    return 0;
  tc_seed(~(uint64_t)seed);
  tc_load(&input, (struct tc_input){first, first_size});
  tc_cross(&input, (struct tc_input){second, second_size});
  return give(out, most);
}
