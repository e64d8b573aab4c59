#include "search/fuzzers.h"

#include "search/inputs.h"
#include "search/worker.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <signal.h>

enum { MOST_DEATHS_OF_A_JOB = 10 };

typedef struct {
  Worker *worker;   /* NULL once the job is done */
  gint64 runs_left; /* or NOT_GIVEN */
  int deaths;
} Job;

struct Fuzzers {
  const Subject *subject;
  Evidence *evidence;
  Confirmer *confirmer;
  GPtrArray *input_arguments;
  GPtrArray *jobs;
  gint64 starts;
  bool is_stopping;
};

static bool start_worker(Fuzzers *fuzzers, Job *job, GError **error) {
  /* Every worker start in every shard gets its own seed. It is never 0, for which libFuzzer would
   * pick one from the clock. */
  enum { SEED_STRIDE = 1000003 };
  const Options *options = fuzzers->subject->options;
  gint64 seed = options->seed +
                (SEED_STRIDE * ((fuzzers->starts++ * options->shard_count) + options->shard_index));
  g_autoptr(GPtrArray) arguments = strings_new();
  strings_add_printf(arguments, "-seed=%ld", 1 + (seed % G_MAXUINT32));
  strings_add_printf(arguments, "-runs=%ld", job->runs_left);
  strings_extend(arguments, fuzzers->input_arguments);
  g_autofree char *proposed = inputs_proposed_path(fuzzers->subject);
  job->worker = worker_start_fuzzing(fuzzers->subject, arguments, proposed, error);
  return job->worker != NULL;
}

static gint64 share_of(gint64 runs, gint64 index, gint64 count) {
  return runs == NOT_GIVEN ? NOT_GIVEN : (runs / count) + (index < runs % count);
}

Fuzzers *fuzzers_start(const Subject *subject, Evidence *evidence, Confirmer *confirmer,
                       double seconds_for_loading, GError **error) {
  g_autoptr(Fuzzers) fuzzers = g_new(Fuzzers, 1);
  *fuzzers = (Fuzzers){.subject = subject,
                       .evidence = evidence,
                       .confirmer = confirmer,
                       .input_arguments = strings_new(),
                       .jobs = g_ptr_array_new_with_free_func(g_free)};
  if (!inputs_prepare(subject, fuzzers->input_arguments, seconds_for_loading, error))
    return NULL;
  gint64 runs = share_of(subject->options->runs, subject->options->shard_index,
                         subject->options->shard_count);
  gint64 count = subject->options->jobs;
  for (gint64 i = 0; i < count && (runs == NOT_GIVEN || i < runs); i++) {
    Job *job = g_new0(Job, 1);
    job->runs_left = share_of(runs, i, count);
    g_ptr_array_add(fuzzers->jobs, job);
    if (!start_worker(fuzzers, job, error))
      return NULL;
  }
  return g_steal_pointer(&fuzzers);
}

void fuzzers_free(Fuzzers *fuzzers) {
  FOR_EACH (Job *, job, fuzzers->jobs) {
    if (job->worker)
      evidence_add_progress(fuzzers->evidence, job->worker->progress);
    worker_free(job->worker);
  }
  g_ptr_array_unref(fuzzers->jobs);
  g_ptr_array_unref(fuzzers->input_arguments);
  g_free(fuzzers);
}

/* A worker that gets our SIGTERM before it has set up its handler dies of it, which is no
 * failure. */
static bool has_ended_well(const Fuzzers *fuzzers, const Job *job, const Worker *worker) {
  if (fuzzers->is_stopping && !worker->progress && process_fatal_signal(worker->process) == SIGTERM)
    return true;
  return process_exit_status(worker->process) == 0 && worker->progress &&
         (fuzzers->is_stopping || job->runs_left != NOT_GIVEN);
}

static long long inputs_of(const Worker *worker) {
  return worker->progress ? worker->progress->inputs : 0;
}

static bool deal_with_end(Fuzzers *fuzzers, Job *job, GError **error) {
  g_autoptr(Worker) worker = g_steal_pointer(&job->worker);
  evidence_add_progress(fuzzers->evidence, worker->progress);
  if (worker->wrote_nonsense)
    evidence_fall_short(fuzzers->evidence, "a worker wrote an event that cannot be read");
  if (has_ended_well(fuzzers, job, worker))
    return true;
  g_autofree char *end = worker_describe_end(worker);
  progress_step("a worker died (%s)", end);
  evidence_fall_short(fuzzers->evidence, "a worker died (%s), so its last input went unchecked",
                      end);
  if (job->runs_left != NOT_GIVEN)
    job->runs_left = MAX(0, job->runs_left - inputs_of(worker));
  return fuzzers->is_stopping || job->runs_left == 0 || ++job->deaths >= MOST_DEATHS_OF_A_JOB ||
         start_worker(fuzzers, job, error);
}

bool fuzzers_advance(Fuzzers *fuzzers, GError **error) {
  FOR_EACH (Job *, job, fuzzers->jobs) {
    if (!job->worker)
      continue;
    /* Test for the exit before reading, so that events written just before it are not missed. */
    bool has_ended = process_has_ended(job->worker->process);
    g_autoptr(GPtrArray) findings = worker_read_events(job->worker);
    FOR_EACH (const Candidate *, event, findings)
      confirmer_offer(fuzzers->confirmer, event);
    evidence_add_probes(fuzzers->evidence, job->worker->progress);
    if (worker_is_stuck(job->worker, fuzzers->subject->options))
      process_signal(job->worker->process, SIGKILL);
    if (has_ended && !deal_with_end(fuzzers, job, error))
      return false;
  }
  return true;
}

void fuzzers_stop(Fuzzers *fuzzers) {
  FOR_EACH (const Job *, job, fuzzers->jobs)
    if (job->worker && !fuzzers->is_stopping)
      process_signal(job->worker->process, SIGTERM);
  fuzzers->is_stopping = true;
}

void fuzzers_break_off(const Fuzzers *fuzzers) {
  FOR_EACH (const Job *, job, fuzzers->jobs)
    if (job->worker && job->worker->progress)
      process_signal(job->worker->process, SIGUSR1);
}

bool fuzzers_are_stopping(const Fuzzers *fuzzers) {
  return fuzzers->is_stopping;
}

bool fuzzers_are_running(const Fuzzers *fuzzers) {
  FOR_EACH (const Job *, job, fuzzers->jobs)
    if (job->worker)
      return true;
  return false;
}

long long fuzzers_count_inputs(const Fuzzers *fuzzers) {
  long long inputs = fuzzers->evidence->inputs;
  FOR_EACH (const Job *, job, fuzzers->jobs)
    if (job->worker)
      inputs += inputs_of(job->worker);
  return inputs;
}
