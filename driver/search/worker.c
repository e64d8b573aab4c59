#include "search/worker.h"

#include "compile/wrappers.h"
#include "search/seeds.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/interrupt.h"
#include "support/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The worker enforces the limits and handles the faults itself, and sets the other flags for that.
 */
static const char *const engine_flags[] = {"-timeout=0",
                                           "-handle_abrt=0",
                                           "-verbosity=0",
                                           "-print_funcs=0",
                                           "-purge_allocator_interval=-1",
                                           NULL};

/* With a harness, libFuzzer's own choice suits its corpus. */
static const char *const sequence_flags[] = {"-len_control=0", "-max_len=4096", NULL};

GPtrArray *worker_environment(const Options *options) {
  GPtrArray *environment = strings_new();
  strings_add_printf(environment,
                     "TWINCALL_OPTIONS=ulps=%ld:rel_tol=%.17g:abs_tol=%.17g:signed_zero=%d",
                     options->ulps, options->rel_tol, options->abs_tol, options->signed_zero);
  strings_add_printf(environment, "TWINCALL_WORKER_TIMEOUT=%ld", options->timeout);
  strings_add_printf(environment, "TWINCALL_WORKER_RSS_LIMIT_MB=%ld", options->rss_limit_mb);
  strings_add_printf(environment, "TWINCALL_WORKER_STRICT_STATE=%d", options->strict_state);
  strings_add_printf(environment, "TWINCALL_WORKER_NO_FAILURES=%d",
                     g_strcmp0(g_getenv("TWINCALL_NO_FAILURES"), "1") == 0);
  g_autofree char *ignores = options->ignores ? g_strjoinv("\n", options->ignores) : NULL;
  strings_add_printf(environment, "TWINCALL_WORKER_IGNORE=%s", ignores ? ignores : "");
  return environment;
}

static Worker *start(const Subject *subject, const GPtrArray *arguments, GPtrArray *environment,
                     GError **error) {
  g_autofree char *folder = workspace_scratch_path(subject->workspace, "folder");
  g_autofree char *events = workspace_scratch_path(subject->workspace, "events");
  g_autoptr(Worker) worker = g_new(Worker, 1);
  *worker = (Worker){.started = g_get_monotonic_time(),
                     .last_heard = g_get_monotonic_time(),
                     .events = open(events, O_RDONLY | O_CREAT | O_CLOEXEC, 0600),
                     .configuration = subject->configuration,
                     .unread = g_string_new(NULL)};
  if (worker->events < 0) {
    (void)FAIL(error, "cannot create %s: %s", events, g_strerror(errno));
    return NULL;
  }
  if (!folder_make(folder, error))
    return NULL;
  confinement_allow_writing(subject->workers, folder);
  confinement_allow_writing(subject->workers, events);
  g_autoptr(GPtrArray) argv = strings_of(WORDS(subject->worker));
  strings_add_all(argv, engine_flags);
  if (!subject->options->harness)
    strings_add_all(argv, sequence_flags);
  strings_extend(argv, arguments);
  strings_add_printf(environment, "TWINCALL_WORKER_EVENTS=%s", events);
  strings_add_printf(environment, "TWINCALL_WORKER_ROOT=%s", subject->revisions[NEW]->root);
  strings_add_printf(environment, "TWINCALL_WORKER_IS_REPEATABLE=%d",
                     subject->options->is_reproducible);
  strings_add_printf(environment, "PWD=%s", folder);
  /* Comparisons of pointers feed the search, so a repeatable one needs repeatable addresses. */
  worker->process = process_start(&(Launch){.argv = argv,
                                            .folder = folder,
                                            .environment = environment,
                                            .merges_output = true,
                                            .fixes_addresses = true,
                                            .confinement = subject->workers},
                                  error);
  return worker->process ? g_steal_pointer(&worker) : NULL;
}

Worker *worker_start_fuzzing(const Subject *subject, const GPtrArray *arguments,
                             const char *proposed, GError **error) {
  g_autoptr(GPtrArray) environment = worker_environment(subject->options);
  strings_add_printf(environment, "TWINCALL_WORKER_PROPOSED=%s", proposed);
  g_autofree char *seeds = seeds_path(subject);
  if (!seeds_write(subject, error))
    return NULL;
  confinement_allow_reading(subject->workers, seeds);
  strings_add_printf(environment, "TWINCALL_WORKER_SEEDS=%s", seeds);
  if (!subject->options->is_reproducible && isfinite(subject->options->seconds))
    strings_add_printf(environment, "TWINCALL_WORKER_SECONDS=%.3f", subject->options->seconds);
  /* Only libFuzzer allocates from ASan here: the sides have heaps of their own. The models check
   * what printf reads. */
  strings_add(environment,
              "ASAN_OPTIONS=quarantine_size_mb=0:malloc_context_size=0:check_printf=0");
  return start(subject, arguments, environment, error);
}

static bool write_input(const char *path, const Replay *replay, GError **error) {
  if (replay->program)
    return file_write(path, replay->program, strlen(replay->program), error);
  g_autoptr(GString) bytes = hex_decode(replay->input);
  return bytes ? file_write(path, bytes->str, bytes->len, error)
               : FAIL(error, "a stored input is not hexadecimal");
}

Worker *worker_start_replay(const Subject *subject, const Replay *replay, GError **error) {
  g_autofree char *path = workspace_scratch_path(subject->workspace, "input");
  if (!write_input(path, replay, error))
    return NULL;
  g_autoptr(GPtrArray) environment = worker_environment(subject->options);
  strings_add_printf(environment, "TWINCALL_WORKER_REPLAY=%s", path);
  strings_add_printf(environment, "TWINCALL_WORKER_IS_PROGRAM=%d", replay->program != NULL);
  strings_add_printf(environment, "TWINCALL_WORKER_TELLS_MEANING=%d", replay->wants_meaning);
  if (!replay->program && ITEMS_FIND(FixInput, subject->fixes, input, replay->input))
    strings_add(environment, "TWINCALL_WORKER_MUST_BE_FIXED=1");
  if (replay->wants_sanitizer_report) {
    g_autofree char *symbolizer = installation_find_compiler("llvm-symbolizer", NULL);
    strings_add(environment, "TWINCALL_WORKER_SANITIZER_REPORT=1");
    if (symbolizer)
      strings_add_printf(environment, "ASAN_SYMBOLIZER_PATH=%s", symbolizer);
  }
  g_autoptr(GPtrArray) no_arguments = strings_new();
  return start(subject, no_arguments, environment, error);
}

/* One that has not reported yet may not be ready for the signal. */
static GPtrArray *finish_within(Worker *worker, const Options *options, double seconds,
                                GError **error) {
  enum { POLL_MS = 20 };
  const int interrupts = interrupt_count();
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GPtrArray) findings = items_new();
  for (;; process_await_any(POLL_MS)) {
    bool has_ended = process_has_ended(worker->process);
    g_ptr_array_extend_and_steal(findings, worker_read_events(worker));
    if (has_ended)
      return g_steal_pointer(&findings);
    if (interrupt_count() > interrupts) {
      (void)FAIL(error, "interrupted");
      return NULL;
    }
    if (worker_is_stuck(worker, options))
      process_signal(worker->process, SIGKILL);
    else if (worker->progress && g_timer_elapsed(timer, NULL) > seconds)
      process_signal(worker->process, SIGTERM);
  }
}

bool worker_translate(const Subject *subject, const char *from, const char *to, InputForm form,
                      double seconds, GError **error) {
  if (!folder_make(to, error))
    return false;
  g_autoptr(GPtrArray) names = folder_names(from);
  if (names->len == 0)
    return true;
  confinement_allow_reading(subject->workers, from);
  confinement_allow_writing(subject->workers, to);
  g_autoptr(GPtrArray) environment = worker_environment(subject->options);
  strings_add_printf(environment, "TWINCALL_WORKER_TRANSLATE=%s", from);
  strings_add_printf(environment, "TWINCALL_WORKER_INTO=%s", to);
  strings_add_printf(environment, "TWINCALL_WORKER_TO_PROGRAMS=%d", form == AS_PROGRAMS);
  g_autoptr(GPtrArray) no_arguments = strings_new();
  g_autoptr(Worker) worker = start(subject, no_arguments, environment, error);
  g_autoptr(GPtrArray) events =
      worker ? finish_within(worker, subject->options, seconds, error) : NULL;
  if (!events || process_exit_status(worker->process) == 0)
    return events != NULL;
  g_autofree char *end = worker_describe_end(worker);
  return FAIL(error, "the worker died on the corpus (%s)", end);
}

void worker_free(Worker *worker) {
  if (!worker)
    return;
  process_free(worker->process);
  item_free(worker->progress);
  g_free(worker->answer.old_fault);
  g_free(worker->answer.new_fault);
  g_free(worker->answer.misfit);
  g_free(worker->answer.witness);
  if (worker->events >= 0)
    close(worker->events);
  g_string_free(worker->unread, TRUE);
  g_free(worker);
}

/* The same place may differ for another reason in another configuration, and one acceptance must
 * not cover both. So the configuration becomes a part of the id. */
static void name_configuration(Candidate *candidate, const Configuration *configuration) {
  candidate->workers_id = candidate->claim.id;
  candidate->claim.id = configuration_finding_id(configuration, candidate->workers_id);
  text_set(&candidate->claim.configuration, configuration->name);
}

static bool read_finding(const Worker *worker, const json_t *event, GPtrArray *candidates) {
  Candidate *candidate = item_from_json(&candidate_type, event, NULL);
  if (!candidate || !candidate->claim.seen.input) {
    item_free(candidate);
    return false;
  }
  g_ptr_array_add(candidates, candidate);
  if (worker->configuration)
    name_configuration(candidate, worker->configuration);
  return true;
}

static bool read_progress(Worker *worker, const json_t *event) {
  Progress *progress = item_from_json(&progress_type, event, NULL);
  if (!progress)
    return false;
  item_free(worker->progress);
  worker->progress = progress;
  return true;
}

static void read_text(char **field, const json_t *event, const char *key) {
  if (json_object_get(event, key))
    text_set(field, json_string_value(json_object_get(event, key)));
}

static bool read_event(Worker *worker, const json_t *event, GPtrArray *candidates) {
  const char *kind = json_get_text(event, "event");
  if (g_str_equal(kind, "finding"))
    return read_finding(worker, event, candidates);
  if (g_str_equal(kind, "progress"))
    return read_progress(worker, event);
  if (!g_strv_contains(WORDS("outcome", "meaning"), kind))
    return false;
  worker->answer.is_given = true;
  read_text(&worker->answer.old_fault, event, "old");
  read_text(&worker->answer.new_fault, event, "new");
  read_text(&worker->answer.misfit, event, "misfit");
  read_text(&worker->answer.witness, event, "witness");
  return true;
}

GPtrArray *worker_read_events(Worker *worker) {
  char buffer[16384];
  for (ssize_t size; (size = read(worker->events, buffer, sizeof buffer)) > 0;)
    g_string_append_len(worker->unread, buffer, size);
  GPtrArray *candidates = items_new();
  for (const char *end; (end = memchr(worker->unread->str, '\n', worker->unread->len));) {
    gssize length = end + 1 - worker->unread->str;
    g_autofree char *line = wrappers_rename(worker->unread->str, (size_t)length);
    g_autoptr(json_t) event = line ? json_parse(line, strlen(line), NULL) : NULL;
    g_string_erase(worker->unread, 0, length);
    worker->last_heard = g_get_monotonic_time();
    if (!read_event(worker, event, candidates))
      worker->wrote_nonsense = true;
  }
  return candidates;
}

GPtrArray *worker_finish(Worker *worker, const Options *options, GError **error) {
  return finish_within(worker, options, G_MAXDOUBLE, error);
}

bool worker_is_stuck(const Worker *worker, const Options *options) {
  enum { SIDES_AND_RERUN = 3, SPARE_SECONDS = 20 };
  gint64 patience = ((SIDES_AND_RERUN * options->timeout) + SPARE_SECONDS) * G_USEC_PER_SEC;
  return g_get_monotonic_time() - worker->last_heard > patience;
}

char *worker_describe_end(const Worker *worker) {
  g_autofree char *end = process_describe_end(worker->process);
  g_autofree char *output = process_errors(worker->process);
  const char *line = strcasestr(output, "error: ");
  if (!line)
    return g_steal_pointer(&end);
  return g_strdup_printf("%s; %.*s", end, (int)strcspn(line, "\n"), line);
}
