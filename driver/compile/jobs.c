#include "compile/jobs.h"

#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/failures.h"
#include "compile/missing.h"
#include "compile/strays.h"
#include "subject/harness.h"
#include "subject/select.h"
#include "support/error.h"
#include "support/interrupt.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  Revision *revision;
  Unit *unit;
  char *recipe;
  char *output;
  char *rule;
  Process *clang;
} Job;

static void job_free(void *data) {
  Job *job = data;
  process_free(job->clang);
  g_free(job->recipe);
  g_free(job->output);
  g_free(job->rule);
  g_free(job);
}

static bool add_jobs(const Subject *subject, Side side, const GPtrArray *units, GPtrArray *jobs,
                     GError **error) {
  FOR_EACH (Unit *, unit, units) {
    if (unit->bitcode || unit->errors)
      continue;
    Job *job = g_new(Job, 1);
    *job = (Job){.revision = subject->revisions[side],
                 .unit = unit,
                 .recipe = cache_recipe(subject, side, unit, error),
                 .output = subject_compiler_output(subject, "unit.bc"),
                 .rule = subject_compiler_output(subject, "unit.d")};
    g_ptr_array_add(jobs, job);
    if (!job->recipe)
      return false;
  }
  return true;
}

/* Fails if the user edited a file during the check. The bitcode would otherwise be cached under the
 * digest of a text that it was not compiled from. */
static bool refuse_edits(const Subject *subject, const Job *job, GError **error) {
  FOR_EACH (const char *, path, job->unit->dependencies) {
    g_autofree char *full = revision_path(job->revision, path);
    struct stat status;
    if (!job->revision->is_editable || g_path_is_absolute(path) || stat(full, &status) != 0)
      continue;
    gint64 changed = (status.st_ctim.tv_sec * G_USEC_PER_SEC) + (status.st_ctim.tv_nsec / 1000);
    if (subject->start_time < changed && changed <= g_get_real_time())
      return FAIL(error, "%s was edited during the build; run the check again", path);
  }
  return true;
}

/* False for a full disk or a killed compiler. Those must stop the check, or the file would be left
 * out as if it were meant for another system. */
static bool is_fault_of_source(const Job *job) {
  return process_fatal_signal(job->clang) < 0 &&
         !strstr(job->unit->errors, "IO failure on output stream") &&
         !strstr(job->unit->errors, "unable to open output file");
}

static bool finish_job(const Subject *subject, const Job *job, GError **error) {
  if (process_exit_status(job->clang) != 0) {
    job->unit->errors = process_errors(job->clang);
    g_autofree char *end = process_describe_end(job->clang);
    return is_fault_of_source(job) || FAIL(error, "the compiler failed on %s (%s):\n%s",
                                           job->unit->path, end, job->unit->errors);
  }
  bool ok = compiler_read_dependencies(job->rule, job->unit->dependencies, error) &&
            refuse_edits(subject, job, error) &&
            cache_add(subject->workspace->cache, job->recipe, job->revision, job->unit, job->output,
                      error);
  remove(job->output);
  return ok;
}

static bool has_recipe(const GPtrArray *jobs, const char *recipe) {
  FOR_EACH (const Job *, job, jobs)
    if (g_str_equal(job->recipe, recipe))
      return true;
  return false;
}

/* A job waits while one with the same recipe runs, such as the same file of the other side, since
 * the cache may then have its bitcode. */
static bool start_jobs(const Subject *subject, GPtrArray *waiting, GPtrArray *running,
                       GError **error) {
  for (guint i = 0; i < waiting->len && running->len < subject->options->jobs;) {
    Job *job = waiting->pdata[i];
    if (has_recipe(running, job->recipe)) {
      i++;
    } else if (cache_look_up(subject->workspace->cache, job->recipe, job->revision, job->unit)) {
      g_ptr_array_remove_index(waiting, i);
    } else {
      g_ptr_array_add(running, g_ptr_array_steal_index(waiting, i));
      job->clang = compiler_start(
          subject, job->revision->side, job->unit,
          WORDS("-c", "-emit-llvm", "-o", job->output, "-MD", "-MT", "unit", "-MF", job->rule),
          error);
      if (!job->clang)
        return false;
    }
  }
  return true;
}

static bool compile_pending_units(const Subject *subject, GError **error) {
  g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(job_free);
  g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func(job_free);
  for (Side side = SIDE_COUNT; side-- > OLD;)
    if (!add_jobs(subject, side, subject->units[side], waiting, error) ||
        !add_jobs(subject, side, subject->harness[side], waiting, error) ||
        !add_jobs(subject, side, subject->guest_units[side], waiting, error))
      return false;
  guint total = waiting->len;
  while (waiting->len + running->len > 0) {
    if (interrupt_count() > 0)
      return FAIL(error, "interrupted");
    if (!start_jobs(subject, waiting, running, error))
      return false;
    progress_update("compiled %u of %u files", total - waiting->len - running->len, total);
    if (running->len > 0)
      process_await_any(100);
    for (guint i = running->len; i-- > 0;) {
      const Job *job = running->pdata[i];
      if (!process_has_ended(job->clang))
        continue;
      if (!finish_job(subject, job, error))
        return false;
      g_ptr_array_remove_index(running, i);
    }
  }
  return true;
}

static void compile_again_in_place(Unit *unit) {
  unit->keeps_its_places = true;
  unit_forget_result(unit);
}

/* Retries failed units with the true __LINE__ and __FILE__, on both sides: `case __LINE__:` and
 * `#include __FILE__` need them. Returns whether there is anything to compile again. */
static bool restore_places(GPtrArray *const units[SIDE_COUNT]) {
  bool has_restored = false;
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (Unit *, unit, units[side]) {
      if (!unit->errors || unit->keeps_its_places)
        continue;
      Unit *other = units_find(units[!side], unit->path);
      compile_again_in_place(unit);
      if (other)
        compile_again_in_place(other);
      has_restored = true;
    }
  }
  return has_restored;
}

static bool compile_with_own_headers(const Subject *subject, GError **error) {
  do {
    if (!compile_pending_units(subject, error))
      return false;
  } while (strays_redirect(subject) || restore_places(subject->units) ||
           restore_places(subject->harness) || restore_places(subject->guest_units));
  strays_refuse(subject);
  return true;
}

static bool settle_failures(Subject *subject, GError **error) {
  return refuse_needed_failures(subject, error) && leave_out_failures(subject, error) &&
         harness_check_compiled(subject, error);
}

bool compile_added_units(Subject *subject, GError **error) {
  return compile_with_own_headers(subject, error) && settle_failures(subject, error);
}

static bool compile_until_complete(Subject *subject, GError **error) {
  for (bool has_added = true; has_added;)
    if (!compile_with_own_headers(subject, error) || !missing_add_units(subject, &has_added, error))
      return false;
  missing_drop_fragments(subject);
  return true;
}

bool compile_selected_units(Subject *subject, GError **error) {
  if (!compile_until_complete(subject, error) || !refuse_needed_failures(subject, error))
    return false;
  select_lone_headers(subject);
  return compile_with_own_headers(subject, error) &&
         (!missing_add_includers(subject) || compile_until_complete(subject, error)) &&
         settle_failures(subject, error);
}
