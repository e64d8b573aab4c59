/* `twincall merge DB...`: joins what several machines found. */
#include "commands/command.h"
#include "formats/output.h"
#include "formats/text.h"
#include "model/remarks.h"
#include "report/combine.h"
#include "store/database.h"
#include "store/workspace.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <stdlib.h>
#include <string.h>

static const Syntax merge_syntax = {
    .name = "merge",
    .use = FOR_MERGE,
    .parameters = "DB...",
    .summary = "Add the runs and findings of other databases to this project's, and report on the "
               "check that\n"
               "they ran last as a whole. A run that is already here is not added again.",
    .examples = "Exit status: 0 plausible, 1 diverged, 2 error, 3 inconclusive.\n"
                "\n"
                "Examples:\n"
                "  twincall check --base main --shard 1/2     # and 2/2 on another machine\n"
                "  twincall merge shard1/twincall.db shard2/twincall.db --sarif all.sarif\n"};

typedef struct {
  char *digest; /* identifies the check to report on: the first database's latest */
  GPtrArray *reports;
  GPtrArray *gaps;
  GHashTable *taken; /* the runs counted so far: by shard and seed, or by uid if not sharded */
} Parts;

static void parts_clear(Parts *parts) {
  g_free(parts->digest);
  g_ptr_array_unref(parts->reports);
  g_ptr_array_unref(parts->gaps);
  g_hash_table_unref(parts->taken);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

/* Both are "" if the run has none. */
static const char *shard_of(const Report *report) {
  return report->settings ? text_or_empty(report->settings->shard) : "";
}

static const char *digest_of(const Report *report) {
  return report->settings ? text_or_empty(report->settings->digest) : "";
}

/* A shard that was run again counts once, by its latest run. */
static void take_run(Parts *parts, const StoredRun *run, const char *path,
                     GHashTable *shards_here) {
  const Report *report = run->report;
  const char *shard = shard_of(report);
  g_autofree char *search =
      *shard ? g_strdup_printf("%s %lld", shard, report->settings->seed) : g_strdup(run->uid);
  if (!g_hash_table_add(shards_here, g_strdup(shard)) ||
      g_hash_table_contains(parts->taken, search))
    return;
  items_add_copy(parts->reports, report);
  /* An unfinished run is not marked as taken: another database may hold a later copy of it. */
  if (report->is_partial)
    gap_add(parts->gaps, CAUSE_INTERRUPTED, path, "a run in %s did not finish", path);
  else
    string_set_add(parts->taken, search);
}

/* Takes the latest run of a database, and any other shards of the same check that it holds. */
static void take_runs(Parts *parts, const GPtrArray *runs, const char *path) {
  const char *digest = runs->len > 0 ? digest_of(((const StoredRun *)runs->pdata[0])->report) : "";
  if (!parts->digest && *digest)
    parts->digest = g_strdup(digest);
  if (!*digest || !g_str_equal(digest, parts->digest)) {
    gap_add(parts->gaps, CAUSE_INTERRUPTED, path,
            *digest
                ? "the last run in %s checked other code, or checked it in another way; its "
                  "findings are only stored"
                : "%s holds no run that can be joined with others; its findings are only stored",
            path);
    return;
  }
  g_autoptr(GHashTable) shards_here = string_set_new();
  FOR_EACH (const StoredRun *, run, runs)
    if (g_str_equal(digest_of(run->report), digest) && (run_index == 0 || *shard_of(run->report)))
      take_run(parts, run, path, shards_here);
}

static void find_missing_shards(const Parts *parts) {
  g_autoptr(GHashTable) present = string_set_new();
  const char *first = NULL;
  FOR_EACH (const Report *, report, parts->reports) {
    const char *shard = shard_of(report);
    string_set_add(present, shard);
    first = first ? first : strchr(shard, '/');
  }
  long count = first ? MIN(strtol(first + 1, NULL, 10), MOST_SHARDS) : 0;
  for (long i = 1; i <= count; i++) {
    g_autofree char *shard = g_strdup_printf("%ld/%ld", i, count);
    g_autofree char *name = g_strconcat("shard ", shard, NULL);
    if (!g_hash_table_contains(present, shard))
      gap_add(parts->gaps, CAUSE_INTERRUPTED, name, "%s is in none of the databases", name);
  }
}

/* All databases are read before anything is written, so that a bad one leaves nothing half done. */
static GPtrArray *open_all(char **paths, Parts *parts, GError **error) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
  for (; *paths; paths++) {
    Database *source = database_open_copy(*paths, error);
    if (!source)
      return NULL;
    g_ptr_array_add(sources, source);
    g_autoptr(GPtrArray) runs = database_runs(source, error);
    if (!runs)
      return NULL;
    take_runs(parts, runs, *paths);
  }
  return g_steal_pointer(&sources);
}

static bool import_all(const GPtrArray *sources, GError **error) {
  g_autofree char *project = workspace_find_project();
  g_autoptr(Workspace) workspace = workspace_open(project, error);
  g_autoptr(Database) database = workspace ? database_open(project, error) : NULL;
  unsigned added = 0;
  FOR_EACH (Database *, source, sources)
    if (!database || !database_import(database, source, &added, error))
      return false;
  terminal_print(STYLE_PLAIN, "Added %u run%s from %u database%s.\n", added, plural(added),
                 sources->len, plural(sources->len));
  return true;
}

static Report *merge(const Options *options, GError **error) {
  g_auto(Parts) parts = {.reports = items_new(), .gaps = items_new(), .taken = string_set_new()};
  g_autoptr(GPtrArray) sources = open_all(options->words, &parts, error);
  if (!sources || !import_all(sources, error))
    return NULL;
  find_missing_shards(&parts);
  Report *report = reports_combine(parts.reports, parts.gaps);
  FOR_EACH (const Finding *, finding, report->findings)
    text_print_finding(finding, report_is_single(report));
  text_print_summary(report);
  return report;
}

ExitStatus merge_command(int argc G_GNUC_UNUSED, char **argv) {
  g_autoptr(Options) options = command_options(&merge_syntax, argv);
  if (!options)
    return STATUS_ERROR;
  if (!options->words)
    return command_bad_usage("give the databases to merge");
  g_autoptr(GError) error = NULL;
  g_autoptr(Report) report = merge(options, &error);
  if (!report || !outputs_write(options, report, &error))
    return command_failure(error);
  return report_exit_status(report, options);
}
