/* The worker's side of libFuzzer's interface. */
#include "registry.h"
#include "worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

enum { ONE_PATIENT_RUN_IN = 128 };
static const uint64_t between_reports = 500000000;
static struct tc_sequence input;

const char *__asan_default_options(void) {
  return "detect_leaks=0:allocator_may_return_null=1:handle_abort=1:handle_sigill=1:"
         "external_symbolizer_path=" TWINCALL_SYMBOLIZER;
}

const char *__ubsan_default_options(void) {
  return "print_stacktrace=1";
}

static const char *setting(const char *name, const char *preset) {
  const char *value = getenv(name);
  return value && *value ? value : preset;
}

static void ask_to_stop(int number) {
  (void)number;
  tc_worker.is_stopping = true;
}

static _Noreturn void stop(void) {
  tc_announce_progress();
  _exit(0);
}

static void take(struct tc_sequence *to, const uint8_t *data, size_t size) {
  to->size = tc_min(size, TC_INPUT_BYTES);
  memcpy(to->bytes, data, to->size);
}

static _Noreturn void replay(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file)
    tc_die("cannot read the input to replay");
  input.size = fread(input.bytes, 1, sizeof input.bytes, file);
  (void)fclose(file);
  tc_worker.inputs = 1;
  tc_worker.is_replay = true;
  if (strcmp(setting("TWINCALL_WORKER_SANITIZER_REPORT", "0"), "1") == 0)
    tc_execute_new_side(&input);
  else
    tc_examine(&input, TC_BY_THE_CLOCK);
  stop();
}

static void read_settings(void) {
  struct tc_text log = tc_text_in(tc_options.log, sizeof tc_options.log);
  tc_print(&log, "%s", setting("TWINCALL_WORKER_EVENTS", "/dev/stdout"));
  tc_worker.timeout = strtod(setting("TWINCALL_WORKER_TIMEOUT", "5"), NULL);
  tc_worker.timeout = tc_worker.timeout > 0 ? tc_worker.timeout : 1e9;
  size_t megabytes = strtoul(setting("TWINCALL_WORKER_RSS_LIMIT_MB", "2048"), NULL, 10);
  tc_worker.memory_limit = megabytes ? megabytes << 20 : SIZE_MAX / 2;
  tc_worker.is_strict = strcmp(setting("TWINCALL_WORKER_STRICT_STATE", "0"), "1") == 0;
  tc_worker.ignored_paths = setting("TWINCALL_WORKER_IGNORE", "");
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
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

  /* libFuzzer leaves alone a signal that already has a handler. */
  struct sigaction stopping = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &stopping, NULL);
  sigaction(SIGINT, &stopping, NULL);
  const char *replayed = setting("TWINCALL_WORKER_REPLAY", NULL);
  if (replayed)
    replay(replayed);
  (void)atexit(tc_announce_progress);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static uint64_t last_report;
  if (tc_worker.is_stopping)
    stop();
  take(&input, data, size);
  tc_worker.inputs++;
  tc_worker.was_slow = false;
  tc_examine(&input, tc_worker.inputs % ONE_PATIENT_RUN_IN ? TC_QUICK : TC_PATIENT);
  if (tc_coarse_now() - last_report > between_reports) {
    last_report = tc_coarse_now();
    tc_announce_progress();
  }
  return tc_worker.was_slow ? -1 : 0; /* keeps it out of the corpus */
}

static size_t give(uint8_t *data, size_t most) {
  size_t size = tc_min(input.size, most);
  memcpy(data, input.bytes, size);
  return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  take(&input, data, size);
  tc_mutate(&input, seed);
  return give(data, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t most, unsigned seed) {
  static struct tc_sequence other;
  take(&input, first, first_size);
  take(&other, second, second_size);
  tc_cross(&input, &other, seed);
  return give(out, most);
}
