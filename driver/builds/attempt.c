#include "builds/attempt.h"

#include "builds/copy.h"
#include "builds/deferral.h"
#include "builds/log.h"
#include "builds/survey.h"
#include "builds/watchdog.h"
#include "builds/wrapper.h"
#include "support/confine/surroundings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <string.h>

enum { SHOWN_LINES = 12, SHARE_OF_A_PROGRAM = 30 };

/* Installing a package changes the time of one of these folders. They are part of the cache key, so
 * a build that lacked the package is tried again. */
static const char *const system_folders[] = {"/usr/include",       "/usr/include/x86_64-linux-gnu",
                                             "/usr/local/include", "/usr/lib/x86_64-linux-gnu",
                                             "/usr/lib64",         "/usr/local/lib",
                                             "/usr/share/aclocal", NULL};

static bool is_our_report(const Options *options, const Revision *revision, const char *path) {
  for (Format format = 0; format < FORMAT_COUNT; format++) {
    const char *given = options->report_paths[format];
    g_autofree char *report =
        given && g_str_has_suffix(given, path_name(path)) ? path_resolve(given, NULL) : NULL;
    if (report && g_strcmp0(path_below(revision->origin, report), path) == 0)
      return true;
  }
  return false;
}

/* The cache key for all that a build depends on besides the contents of files. It has the names of
 * all files, since a build may list them by a wildcard without reading them. */
static char *recipe_of(const char *command, const Revision *revision, const Options *options) {
  g_auto(GStrv) environment = surroundings_environment(options->variables);
  g_auto(GStrv) tool_folders = g_strsplit(g_environ_getenv(environment, "PATH"), ":", -1);
  g_autoptr(GPtrArray) places = strings_of(system_folders);
  strings_add_all(places, (const char *const *)tool_folders);
  strings_add(places, "/proc/self/exe");
  g_autoptr(GPtrArray) parts = strings_of(WORDS(command));
  strings_add_all(parts, (const char *const *)environment);
  FOR_EACH (const char *, place, places)
    g_ptr_array_add(parts, file_identity(place));
  FOR_EACH (const char *, path, revision->files) {
    g_autofree char *full = revision_path(revision, path);
    if (!is_our_report(options, revision, path))
      strings_add_printf(parts, "%d%s", g_file_test(full, G_FILE_TEST_IS_EXECUTABLE), path);
  }
  return strings_digest(parts);
}

typedef struct {
  const Options *options;
  Copy *copy;
  Confinement *confinement; /* NULL for a command that was typed */
  Survey *survey;
  Record *record;
  GPtrArray *targets; /* further words for the step that compiles, or NULL */
  Watchdog watchdog;
} Attempt;

static bool was_late(const Attempt *attempt) {
  return attempt->watchdog.has_stopped_build || attempt->watchdog.has_stopped_program;
}

static void attempt_clear(Attempt *attempt) {
  g_clear_pointer(&attempt->copy, copy_remove);
  g_clear_pointer(&attempt->confinement, confinement_free);
  g_clear_pointer(&attempt->targets, g_ptr_array_unref);
  g_clear_pointer(&attempt->survey, survey_free);
  g_clear_pointer(&attempt->record, record_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* Confines the build to its copy, so that it cannot read the user's tree. */
static bool confine(Attempt *attempt, const Workspace *workspace, GError **error) {
  const Copy *copy = attempt->copy;
  g_autofree char *home = workspace_scratch_path(workspace, "home");
  g_autofree char *log = log_folder(copy->wrappers);
  g_autofree char *deferred = g_build_filename(copy->wrappers, "deferred", NULL);
  if (!folder_make(home, error) || !deferral_prepare(copy->wrappers, error) ||
      !wrapper_stop_clock(copy->wrappers, error) || !copy_shorten_compiler_names(copy, error))
    return false;
  attempt->confinement = installation_confinement(attempt->options->variables);
  confinement_allow_reading(attempt->confinement, copy->wrappers);
  for (const char *const *folder = WORDS(copy->tree, home, log, deferred); *folder; folder++)
    confinement_allow_writing(attempt->confinement, *folder);
  strings_add_printf(copy->environment, "HOME=%s", home);
  strings_add_printf(copy->environment, "TMPDIR=%s", home);
  /* Otherwise autogen.sh would also run configure, which is a step of its own. */
  strings_add(copy->environment, "NOCONFIGURE=1");
  return true;
}

static bool begin(Attempt *attempt, Revision *revision, const char *folder, bool is_confined,
                  const Workspace *workspace, GError **error) {
  const double seconds = is_confined ? attempt->options->command_timeout : G_MAXDOUBLE;
  attempt->watchdog = (Watchdog){.folder = workspace->scratch,
                                 .seconds_for_each = seconds / SHARE_OF_A_PROGRAM,
                                 .seconds_in_all = seconds};
  attempt->record = record_new();
  attempt->copy = copy_new(revision, folder, workspace, error);
  if (!attempt->copy || (is_confined && !confine(attempt, workspace, error)))
    return false;
  attempt->survey = survey_begin(attempt->copy);
  return true;
}

static char *describe_failure(const Attempt *attempt, const char *line, const Process *process) {
  g_autofree char *end = process_describe_end(process);
  g_autofree char *output = process_errors(process);
  g_autofree char *in_tree = g_strconcat(attempt->copy->tree, "/", NULL);
  g_autofree char *last = text_last_lines(output, SHOWN_LINES);
  g_autofree char *shown = text_replace(last, in_tree, "");
  if (attempt->watchdog.has_stopped_program)
    return g_strdup_printf("`%s` ran a program of the project's own, which was stopped after %g s; "
                           "--command-timeout gives it more:\n%s",
                           line, attempt->watchdog.seconds_for_each, shown);
  if (attempt->watchdog.has_stopped_build)
    return g_strdup_printf("`%s` was stopped after %g s; --command-timeout gives it more:\n%s",
                           line, attempt->options->command_timeout, shown);
  return g_strdup_printf("`%s` ended with %s:\n%s", line, end, shown);
}

/* A step that fails leaves its reason in the record. */
static bool run_step(Attempt *attempt, const char *line, const GPtrArray *argv, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(Process) process = process_start(&(Launch){.argv = argv,
                                                       .folder = attempt->copy->folder,
                                                       .environment = attempt->copy->environment,
                                                       .merges_output = true,
                                                       .confinement = attempt->confinement},
                                             &cause);
  const char *program = argv->pdata[0];
  if (!process) {
    bool is_missing = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
    attempt->record->failure = is_missing && !strchr(program, '/')
                                   ? g_strdup_printf("%s is not installed", program)
                                   : g_strdup(cause->message);
    return true;
  }
  if (!watchdog_wait(&attempt->watchdog, process, error))
    return false;
  if (process_exit_status(process) != 0)
    attempt->record->failure = describe_failure(attempt, line, process);
  return true;
}

/* A script that came out of an archive may have lost its permission to run. */
static bool run_words(Attempt *attempt, const char *line, GError **error) {
  g_auto(GStrv) words = g_strsplit(line, " ", -1);
  g_autofree char *script = g_build_filename(attempt->copy->folder, words[0], NULL);
  bool needs_shell = strchr(words[0], '/') && !g_file_test(script, G_FILE_TEST_IS_EXECUTABLE);
  g_autoptr(GPtrArray) argv = strings_of(WORDS(needs_shell ? "/bin/sh" : NULL));
  strings_add_all(argv, (const char *const *)words);
  if (attempt->targets)
    strings_extend(argv, attempt->targets);
  return run_step(attempt, line, argv, error);
}

/* Runs the compiling step with placeholders for the objects (deferral.h). If that fails, as when a
 * generator links with the library, it is run again for real, unless a tool or time was lacking. */
static bool compile(Attempt *attempt, const System *system, const char *line, GError **error) {
  const Copy *copy = attempt->copy;
  Record *record = attempt->record;
  /* Only a build with a configuring step runs in parallel: a hand-written Makefile may not be fit
   * for that. */
  if (system->steps[1])
    strings_add_printf(copy->environment, "MAKEFLAGS=-j%ld", attempt->options->jobs);
  strings_add_printf(copy->environment, DEFERRAL_VARIABLE "=%s",
                     system->is_generator ? "always" : "if-plain");
  if (!log_begin(copy->wrappers, error) || !run_words(attempt, line, error))
    return false;
  bool lacks_tool =
      record->failure && g_regex_match_simple("Error 127|not (found|installed)|No rule",
                                              record->failure, G_REGEX_RAW, 0);
  if (was_late(attempt) ||
      !(deferral_has_failed(copy->wrappers) || (record->failure && !lacks_tool)))
    return true;
  g_clear_pointer(&record->failure, g_free);
  survey_count_all_as_read(attempt->survey);
  deferral_remove_placeholders(copy->tree);
  strings_add(copy->environment, DEFERRAL_VARIABLE);
  return run_words(attempt, line, error);
}

static Record *finish(Attempt *attempt, const char *recipe, const Workspace *workspace) {
  survey_finish(attempt->survey, attempt->record);
  /* A build that was stopped is not cached. A failure to cache only slows the next check. */
  if (!was_late(attempt))
    record_keep(attempt->record, workspace->cache, recipe, NULL);
  return g_steal_pointer(&attempt->record);
}

Record *attempt_site(const Site *site, Revision *revision, const Options *options,
                     const Workspace *workspace, GError **error) {
  g_autofree char *line = site_command_line(site);
  g_autofree char *command = g_strconcat(line, site->system->names_objects ? " OBJECTS" : "", NULL);
  g_autofree char *recipe = recipe_of(command, revision, options);
  Record *known = record_look_up(workspace->cache, recipe, revision);
  if (known)
    return known;
  g_autofree char *label = site_label(site);
  progress_step("configuring the %s side with %s", side_name(revision->side), label);
  g_auto(Attempt) attempt = {.options = options};
  if (!begin(&attempt, revision, site->folder, true, workspace, error))
    return NULL;
  const char *const *step = site->system->steps;
  for (; step[1] && !attempt.record->failure; step++)
    if (!run_words(&attempt, *step, error))
      return NULL;
  if (attempt.record->failure)
    return finish(&attempt, recipe, workspace);
  attempt.targets = site_objects(site, revision);
  if (!compile(&attempt, site->system, *step, error))
    return NULL;
  survey_list_units(attempt.survey, site->system->is_generator, attempt.record->units);
  return finish(&attempt, recipe, workspace);
}

/* A typed command always runs, since it may depend on anything. Its record is still cached, for
 * `twincall replay`. */
Record *attempt_command(Revision *revision, const Options *options, const Workspace *workspace,
                        GError **error) {
  const char *line = options->build_command;
  bool is_typed = options->build_origin == FROM_COMMAND_LINE;
  g_autofree char *folder =
      options->build_origin == FROM_OPTIONS_FILE ? g_strdup(".") : copy_current_folder(revision);
  g_autofree char *command = g_strconcat(folder, "\n", line, NULL);
  g_autofree char *recipe = recipe_of(command, revision, options);
  Record *known = is_typed ? NULL : record_look_up(workspace->cache, recipe, revision);
  if (known && !known->failure)
    return known;
  g_clear_pointer(&known, record_free);
  if (!is_typed && confinement_obstacle()) {
    g_autofree char *quoted = shell_word(line);
    (void)FAIL(error,
               "a stored build runs only when confined, and %s. If you trust the patch, type: "
               "twincall check --build %s",
               confinement_obstacle(), quoted);
    return NULL;
  }
  progress_step("building the %s side: %s", side_name(revision->side), line);
  g_auto(Attempt) attempt = {.options = options};
  g_autoptr(GPtrArray) argv = strings_of(WORDS("/bin/sh", "-c", line));
  if (!begin(&attempt, revision, folder, !is_typed, workspace, error) ||
      !run_step(&attempt, line, argv, error))
    return NULL;
  survey_list_units(attempt.survey, false, attempt.record->units);
  return finish(&attempt, recipe, workspace);
}
