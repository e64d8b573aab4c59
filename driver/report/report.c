#include "report/report.h"

#include "build_info.h"
#include "model/remarks.h"
#include "report/coverage.h"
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

static void note_changes(const Subject *subject, json_t *notes) {
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "added"))
    note_add(notes, "added", "%s was added", json_string_value(name));
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "removed"))
    note_add(notes, "removed", "%s was removed", json_string_value(name));
  if (!subject->has_chosen_targets)
    return;
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "unreached"))
    note_add(notes, "unreached", "%s changed, but no target reaches it", json_string_value(name));
  JSON_FOR_EACH (gap, json_object_get(subject->analysis, "gaps"))
    note_add(notes, "unreached", "%s", json_get_text(gap, "reason"));
}

static void note_what_was_not_fuzzed(const Subject *subject, const Evidence *evidence,
                                     json_t *notes) {
  g_autoptr(GHashTable) idle = verdict_idle_functions(subject, evidence);
  JSON_FOR_EACH (name, json_object_get(subject->analysis, "unreached"))
    if (!evidence->only_replayed && !subject->options->functions)
      string_set_add(idle, json_string_value(name));
  g_autoptr(GPtrArray) names = string_set_sorted(idle);
  FOR_EACH (const char *, name, names)
    note_add(notes, "unreached", "%s never ran", name);
  JSON_FOR_EACH_MEMBER (name, counts, evidence->targets) {
    json_int_t unchecked = json_get_number(counts, "inconclusive");
    if (unchecked > 0 && json_get_number(counts, "runs") > 0)
      note_add(notes, "search", "%lld call%s of %s could not be checked: %s", unchecked,
               plural(unchecked), name, json_get_text(counts, "reason"));
  }
}

/* The states that only these can build were not tried. */
static void note_idle_helpers(const Subject *subject, json_t *notes) {
  JSON_FOR_EACH (target, json_object_get(subject->analysis, "targets"))
    if (json_get_flag(target, "is_helper") && *json_get_text(target, "obstacle"))
      note_add(notes, "search", "%s is unchanged, and was not used to build or read state: %s",
               json_get_text(target, "name"), json_get_text(target, "obstacle"));
}

static void note_unfollowed_helpers(const Subject *subject, const Evidence *evidence,
                                    json_t *notes) {
  JSON_FOR_EACH_MEMBER (name, counts, evidence->targets) {
    if (json_get_number(counts, "inconclusive") == 0)
      continue;
    const json_t *target = json_find(json_object_get(subject->analysis, "targets"), "name", name);
    g_autofree char *why = verdict_why_helper_matters(subject, evidence, counts);
    if (json_get_flag(target, "is_helper") && !why)
      note_add(notes, "search", "%s is unchanged, and could not always be used to read state: %s",
               name, json_get_text(counts, "reason"));
  }
}

/* libFuzzer reads only the start of these, and looks into folders too. */
static void note_long_inputs(const char *folder, long limit, json_t *notes) {
  g_autoptr(GPtrArray) names = folder_names(folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
      continue;
    if (S_ISREG(status.st_mode) && status.st_size > limit)
      note_add(notes, "search", "%s has %lld bytes, of which only the first %ld were used", path,
               (long long)status.st_size, limit);
    else if (S_ISDIR(status.st_mode) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
      note_long_inputs(path, limit, notes);
  }
}

static json_t *all_notes(const Subject *subject, const Evidence *evidence) {
  json_t *notes = json_array();
  if (options_are_single(subject->options))
    note_what_was_not_fuzzed(subject, evidence, notes);
  else
    note_changes(subject, notes);
  json_array_extend(notes, subject->notes);
  json_array_extend(notes, evidence->notes);
  if (evidence->shortfall)
    note_add(notes, "search", "%s", evidence->shortfall);
  note_idle_helpers(subject, notes);
  if (!options_are_single(subject->options))
    note_unfollowed_helpers(subject, evidence, notes);
  if (subject->options->corpus && subject->worker && !evidence->only_replayed)
    note_long_inputs(subject->options->corpus,
                     subject->options->harness ? MOST_HARNESS_INPUT_BYTES : MOST_SEQUENCE_BYTES,
                     notes);
  return notes;
}

static json_t *changed_names(const Subject *subject) {
  json_t *names = json_array();
  JSON_FOR_EACH (change, json_object_get(subject->analysis, "changed"))
    if (!options_are_single(subject->options))
      json_array_append(names, json_object_get(change, "name"));
  return names;
}

static const char *source_origin(const Subject *subject) {
  if (subject->options->files)
    return "listed";
  if (subject->sources->origin == FROM_DATABASE)
    return "from compile_commands.json";
  return subject->sources->origin == FROM_TREE ? "found in the tree" : "from the build";
}

static json_t *describe_build(const Subject *subject) {
  json_t *files = json_array();
  FOR_EACH (const Unit *, unit, subject->units[NEW])
    if (!path_below(subject->workspace->cache, unit->path))
      json_array_append_new(files, json_pack("{so so}", "file", json_text(unit->path), "flags",
                                             json_texts(unit->flags)));
  return json_pack("{so so ss so so ss s[ss]}", "old", json_text(subject->revisions[OLD]->label),
                   "new", json_text(subject->revisions[NEW]->label), "sources",
                   source_origin(subject), "files", files, "cflags",
                   json_texts(subject->options->cflags), "compiler", "clang " BUILD_LLVM_VERSION,
                   "sanitizers", "address", "undefined");
}

/* The same on every machine that checks this code in this way, whatever its budget. */
static json_t *digest_of_question(const Subject *subject) {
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
  g_autofree char *digest = strings_digest(parts);
  return json_string(digest);
}

json_t *report_configuration(const Subject *subject) {
  const Options *options = subject->options;
  g_autoptr(GPtrArray) ignores = strings_of((const char *const *)options->ignores);
  json_t *all = describe_build(subject);
  g_autofree char *harness = harness_name(subject);
  json_object_set_new(all, "harness", json_text(harness));
  json_t *further = json_array();
  FOR_EACH (const Subject *, other, subject->further)
    json_array_append_new(further, json_text(other->configuration->name));
  json_object_update_new(
      all, json_pack("{so so sb}", "found", json_text(subject->sources->name), "further", further,
                     "confined", !confinement_obstacle() && options->syntax->use != FOR_RUN));
  json_object_set_new(
      all, "shard",
      options->shard ? json_text_printf("%ld/%ld", options->shard_index + 1, options->shard_count)
                     : json_null());
  json_object_set_new(all, "digest", digest_of_question(subject));
  if (options_are_single(options))
    json_object_set_new(all, "old", json_null());
  json_object_set_new(
      all, "root",
      json_text(path_below(subject->workspace->project, subject->revisions[NEW]->origin)));
  json_object_update_new(
      all,
      json_pack("{sI sI so so sI sI}", "seed", (json_int_t)options->seed, "jobs",
                (json_int_t)options->jobs, "time",
                isfinite(options->seconds) ? json_real(options->seconds) : json_null(), "runs",
                options->runs == NOT_GIVEN ? json_null() : json_integer(options->runs), "timeout",
                (json_int_t)options->timeout, "rss_limit_mb", (json_int_t)options->rss_limit_mb));
  json_object_update_new(all, json_pack("{sI sf sf sb sb so}", "ulps", (json_int_t)options->ulps,
                                        "rel_tol", options->rel_tol, "abs_tol", options->abs_tol,
                                        "signed_zero", options->signed_zero, "strict_state",
                                        options->strict_state, "ignore", json_texts(ignores)));
  return all;
}

json_t *report_new_empty(const char *command) {
  return json_pack("{si ss ss si s[] s[] s[] s[] s[] s[] s[] s[] s[]}", "schema", REPORT_SCHEMA,
                   "command", command, "verdict", "plausible", "runs", 0, "targets", "findings",
                   "accepted", "waivers", "fixes", "notes", "changed", "lines_not_run", "diff");
}

json_t *report_new(const Subject *subject, const Evidence *evidence) {
  json_t *report = report_new_empty(subject->options->syntax->name);
  json_t *targets = verdict_judge_targets(subject, evidence);
  json_object_update_new(
      report, json_pack("{ss sI so sO so so so}", "verdict", verdict_overall(targets), "runs",
                        evidence->inputs, "targets", targets, "findings", evidence->findings,
                        "notes", all_notes(subject, evidence), "changed", changed_names(subject),
                        "configuration", report_configuration(subject)));
  json_object_update_new(report, json_pack("{sO sO sO}", "accepted", evidence->accepted, "waivers",
                                           subject->waivers, "fixes", evidence->fixes));
  if (json_array_size(evidence->proposals) > 0)
    json_object_set(report, "proposals", evidence->proposals);
  coverage_describe(subject, evidence, report);
  return report;
}
