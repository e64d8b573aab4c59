#include "report/assemble.h"

#include "build_info.h"
#include "model/remarks.h"
#include "report/accounts.h"
#include "report/coverage.h"
#include "report/launches.h"
#include "report/verdict.h"
#include "sources/unit.h"
#include "subject/harness.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SEQUENCE_BYTES = 4096 };

static void note_changes(const Subject *subject, GPtrArray *notes) {
  FOR_EACH (const char *, name, subject->analysis->added)
    note_add(notes, NOTE_ADDED, "%s was added", name);
  FOR_EACH (const char *, name, subject->analysis->removed)
    note_add(notes, NOTE_REMOVED, "%s was removed", name);
  if (!subject->has_chosen_targets)
    return;
  FOR_EACH (const char *, name, subject->analysis->unreached)
    note_add(notes, NOTE_UNREACHED, "%s changed, but no target reaches it", name);
  FOR_EACH (const Gap *, gap, subject->analysis->gaps)
    note_add(notes, NOTE_UNREACHED, "%s", gap->reason);
}

static void note_what_was_not_fuzzed(const Subject *subject, const Evidence *evidence,
                                     GPtrArray *notes) {
  g_autoptr(GHashTable) idle = verdict_idle_functions(subject, evidence);
  FOR_EACH (const char *, name, subject->analysis->unreached)
    if (!evidence->only_replayed && !subject->options->functions)
      string_set_add(idle, name);
  g_autoptr(GPtrArray) names = string_set_sorted(idle);
  FOR_EACH (const char *, name, names)
    note_add(notes, NOTE_UNREACHED, "%s never ran", name);
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    long long unchecked = tally->counts.inconclusive;
    if (unchecked > 0 && tally->counts.runs > 0)
      note_add(notes, NOTE_SEARCH, "%lld call%s of %s could not be checked: %s", unchecked,
               plural(unchecked), tally->name, text_or_empty(tally->reason));
  }
}

/* Notes each helper that cannot be called, since states that only it can build were never tried. */
static void note_idle_helpers(const Subject *subject, GPtrArray *notes) {
  FOR_EACH (const Target *, target, subject->analysis->targets)
    if (target->is_helper && text_is_given(target->obstacle))
      note_about(notes, NOTE_SEARCH, target->name,
                 "%s is unchanged, and was not used to build or read state: %s", target->name,
                 target->obstacle);
}

static void note_unfollowed_helpers(const Subject *subject, const Evidence *evidence,
                                    GPtrArray *notes) {
  FOR_EACH (const Tally *, tally, evidence->tallies) {
    if (tally->counts.inconclusive == 0)
      continue;
    const Target *target = analysis_target(subject->analysis, tally->name);
    g_autofree char *why = verdict_why_helper_matters(subject, evidence, tally);
    if (target && target->is_helper && !why)
      note_about(notes, NOTE_SEARCH, tally->name,
                 "%s is unchanged, and could not always be used to read state: %s", tally->name,
                 text_or_empty(tally->reason));
  }
}

/* Notes each corpus file that libFuzzer truncates to `limit`. Like libFuzzer, it reads
 * subfolders. */
static void note_long_inputs(const char *folder, long limit, GPtrArray *notes) {
  g_autoptr(GPtrArray) names = folder_names(folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
      continue;
    if (S_ISREG(status.st_mode) && status.st_size > limit)
      note_add(notes, NOTE_SEARCH, "%s has %lld bytes, of which only the first %ld were used", path,
               (long long)status.st_size, limit);
    else if (S_ISDIR(status.st_mode) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
      note_long_inputs(path, limit, notes);
  }
}

static void add_notes(const Subject *subject, const Evidence *evidence, GPtrArray *notes) {
  if (options_are_single(subject->options))
    note_what_was_not_fuzzed(subject, evidence, notes);
  else
    note_changes(subject, notes);
  items_extend(notes, subject->notes);
  items_extend(notes, evidence->notes);
  if (evidence->shortfall)
    note_add(notes, NOTE_SEARCH, "%s", evidence->shortfall);
  note_idle_helpers(subject, notes);
  if (!options_are_single(subject->options))
    note_unfollowed_helpers(subject, evidence, notes);
  if (subject->options->corpus && subject->worker && !evidence->only_replayed)
    note_long_inputs(subject->options->corpus,
                     subject->options->harness ? MOST_HARNESS_INPUT_BYTES : MOST_SEQUENCE_BYTES,
                     notes);
}

static const char *source_origin(const Subject *subject) {
  if (subject->options->files)
    return "listed";
  if (subject->sources->origin == FROM_DATABASE)
    return "from compile_commands.json";
  return subject->sources->origin == FROM_TREE ? "found in the tree" : "from the build";
}

static void describe_build(const Subject *subject, Settings *settings) {
  FOR_EACH (const Unit *, unit, subject->units[NEW]) {
    if (path_below(subject->workspace->cache, unit->path))
      continue;
    CompiledFile *file = items_add_new(settings->files, &compiled_file_type);
    text_set(&file->file, unit->path);
    texts_set(&file->flags, unit->flags);
  }
  if (!options_are_single(subject->options))
    text_set(&settings->old, subject->revisions[OLD]->label);
  text_set(&settings->new, subject->revisions[NEW]->label);
  text_set(&settings->sources, source_origin(subject));
  text_set(&settings->found, subject->sources->name);
  text_set(&settings->root,
           path_below(subject->workspace->project, subject->revisions[NEW]->origin));
  texts_set(&settings->cflags, subject->options->cflags);
  text_set(&settings->compiler, "clang " BUILD_LLVM_VERSION);
  settings->harness = harness_name(subject);
  FOR_EACH (const Subject *, other, subject->further)
    strings_add(settings->further, other->configuration->name);
}

/* A digest of the code and of the options that decide what is compared. It leaves out the budget
 * and flags with paths, so that `merge` can recognise the same check from another machine. */
static char *digest_of_question(const Subject *subject) {
  const Options *options = subject->options;
  g_autoptr(GPtrArray) parts = strings_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    g_autoptr(GHashTable) read = units_dependencies(subject->units[side]);
    FOR_EACH (const char *, path, subject->revisions[side]->files)
      if (g_hash_table_contains(read, path))
        strings_add_all(
            parts, WORDS(side_name(side), path, revision_digest(subject->revisions[side], path)));
    FOR_EACH (const Unit *, unit, subject->harness[side])
      strings_add(parts, revision_digest(subject->revisions[side], unit->path));
  }
  FOR_EACH (const char *, flag, options->cflags)
    if (!strchr(flag, '/'))
      strings_add(parts, flag);
  strings_add_all(parts, (const char *const *)options->functions);
  strings_add_printf(parts, "%ld %a %a %d %d", options->ulps, options->rel_tol, options->abs_tol,
                     options->signed_zero, options->strict_state);
  strings_add_all(parts, (const char *const *)options->ignores);
  strings_add_all(parts, (const char *const *)options->excludes);
  return strings_digest(parts);
}

static void describe_search(const Options *options, Settings *settings) {
  strings_add_all(settings->sanitizers, WORDS("address", "undefined"));
  if (options->shard)
    settings->shard = g_strdup_printf("%ld/%ld", options->shard_index + 1, options->shard_count);
  settings->seed = options->seed;
  settings->jobs = options->jobs;
  settings->runs = options->runs == NOT_GIVEN ? NO_NUMBER : options->runs;
  settings->timeout = options->timeout;
  settings->rss_limit_mb = options->rss_limit_mb;
}

Settings *report_settings(const Subject *subject) {
  const Options *options = subject->options;
  bool runs_tests = options->syntax->use == FOR_RUN;
  Settings *settings = item_new(&settings_type);
  describe_build(subject, settings);
  if (runs_tests) {
    text_set(&settings->build, options->build_command);
    texts_set(&settings->tests, options->command);
  } else {
    describe_search(options, settings);
  }
  if (isfinite(options->seconds))
    settings->time = options->seconds;
  settings->confined = runs_tests || confinement_obstacle() ? NO : YES;
  settings->digest = digest_of_question(subject);
  settings->ulps = options->ulps;
  settings->rel_tol = options->rel_tol;
  settings->abs_tol = options->abs_tol;
  settings->signed_zero = options->signed_zero;
  settings->strict_state = options->strict_state;
  strings_add_all(settings->ignore, (const char *const *)options->ignores);
  return settings;
}

Report *report_assemble(const Subject *subject, const Evidence *evidence) {
  g_autoptr(Report) report = report_new(subject->options->syntax->name);
  report->accounts = accounts_draw_up(subject, evidence);
  verdict_judge_targets(subject, evidence, report->accounts, report->targets);
  report->runs = evidence->inputs;
  items_extend(report->findings, evidence->findings);
  items_extend(report->accepted, evidence->accepted);
  items_extend(report->waivers, subject->waivers);
  items_extend(report->fixes, evidence->fixes);
  items_extend(report->proposals, evidence->proposals);
  add_notes(subject, evidence, report->notes);
  if (!options_are_single(subject->options))
    FOR_EACH (const ChangedSymbol *, change, subject->analysis->changed)
      strings_add(report->changed, change->name);
  report->settings = report_settings(subject);
  launches_describe(subject, evidence, report);
  coverage_describe(subject, evidence, report);
  accounts_settle(report);
  /* Paths and flags may be in any encoding, and every form of the report is UTF-8. */
  return item_copy_changing_texts(report, text_make_valid);
}
