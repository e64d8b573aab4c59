#include "compile/link.h"

#include "compile/cache.h"
#include "compile/libraries.h"
#include "compile/plan.h"
#include "compile/plugin.h"
#include "compile/wrappers.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/strings.h"
#include "support/suggest.h"
#include "support/terminal.h"

#include <string.h>

/* Takes over the process, which is NULL if it did not start. */
static bool finish_step(Process *started, const char *step, GError **error) {
  g_autoptr(Process) process = started;
  if (!process || !process_wait(process, error))
    return false;
  g_autofree char *end = process_describe_end(process);
  g_autofree char *errors = process_errors(process);
  return process_exit_status(process) == 0 || FAIL(error, "cannot %s (%s):\n%s", step, end, errors);
}

static bool run_linker(const Subject *subject, const GPtrArray *objects, const char *destination,
                       GError **error) {
  g_autofree char *linker = installation_find_compiler("clang++", error);
  g_autofree char *library = linker ? installation_find(PART_WORKER, error) : NULL;
  if (!library)
    return false;
  g_autofree char *program = subject_compiler_output(subject, "worker");
  g_autofree char *lld = installation_find_compiler("ld.lld", NULL);
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(linker, "-o", program, "-fsanitize=address,undefined,fuzzer"));
  strings_extend(argv, objects);
  strings_add(argv, library);
  strings_extend(argv, subject->link_flags);
  strings_add(argv, "-lm");
  if (lld) /* several times faster on the sanitizers' archives */
    strings_add_printf(argv, "--ld-path=%s", lld);
  g_autoptr(GPtrArray) environment = strings_new();
  strings_add_printf(environment, "TMPDIR=%s", subject->compiler_folder);
  const Launch launch = {
      .argv = argv, .environment = environment, .confinement = subject->compilers};
  return finish_step(process_start(&launch, error), "link the two revisions", error) &&
         file_copy(program, destination, error);
}

static Analysis *read_analysis(const char *path, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  g_autofree char *renamed =
      g_file_get_contents(path, &text, &size, error) ? wrappers_rename(text, size) : NULL;
  g_autoptr(json_t) json = renamed ? json_parse(renamed, strlen(renamed), error) : NULL;
  Analysis *analysis = json ? item_from_json(&analysis_type, json, error) : NULL;
  if (!analysis)
    g_prefix_error(error, "cannot read the plugin's analysis: ");
  return analysis;
}

static bool needs_worker(const Analysis *analysis) {
  return analysis->has_worker && analysis->unknown->len == 0;
}

/* Adds the link flags that are cached beside the worker; false if there are none. They are cached
 * since a test that is made from a finding needs them too. */
static bool use_libraries(const Subject *subject, const char *worker) {
  g_autofree char *path = g_strconcat(worker, ".libraries", NULL);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  if (!cache_touch(path) || !g_file_get_contents(path, &bytes, &size, NULL))
    return false;
  g_autoptr(GPtrArray) flags = strings_unpack(bytes, size);
  subject_trust_flags(subject, flags);
  strings_extend(subject->link_flags, flags);
  return true;
}

static bool link_with_libraries(const Subject *subject, const Analysis *analysis,
                                const GPtrArray *objects, const char *worker, GError **error) {
  g_autofree char *path = g_strconcat(worker, ".libraries", NULL);
  g_autoptr(GPtrArray) flags = libraries_find(subject, analysis, objects);
  g_autoptr(GString) bytes = strings_pack(flags);
  if (!file_write(path, bytes->str, bytes->len, error))
    return false;
  use_libraries(subject, worker);
  return run_linker(subject, objects, worker, error);
}

static bool keep_parts(const Subject *subject, const Analysis *analysis, GPtrArray *objects,
                       GError **error) {
  FOR_EACH (const char *, part, analysis->parts) {
    char *kept = g_build_filename(subject->workspace->cache, path_name(part), NULL);
    g_autofree char *made = g_build_filename(subject->compiler_folder, path_name(part), NULL);
    g_ptr_array_add(objects, kept);
    if (!cache_touch(kept) && !file_copy(made, kept, error))
      return false;
  }
  return true;
}

static Analysis *build(const Subject *subject, json_t *plan, const char *cached_analysis,
                       const char *cached_worker, GError **error) {
  g_autofree char *object = subject_compiler_output(subject, "worker.o");
  g_autofree char *path = subject_compiler_output(subject, "analysis.json");
  progress_step(options_are_single(subject->options) ? "finding the public functions"
                                                     : "finding what changed");
  if (!finish_step(plugin_start(subject, plan, path, object, error), "join the two revisions",
                   error))
    return NULL;
  g_autoptr(Analysis) analysis = read_analysis(path, error);
  g_autoptr(GPtrArray) objects =
      strings_of(WORDS(analysis && analysis->parts->len ? NULL : object));
  bool ok = analysis && keep_parts(subject, analysis, objects, error) &&
            (!needs_worker(analysis) ||
             link_with_libraries(subject, analysis, objects, cached_worker, error)) &&
            file_copy(path, cached_analysis, error);
  return ok ? g_steal_pointer(&analysis) : NULL;
}

static bool has_equal_sides(const json_t *pair) {
  return !pair || json_equal(json_object_get(pair, "old"), json_object_get(pair, "new"));
}

static bool has_nothing_to_ask(const json_t *plan) {
  return has_equal_sides(plan) && has_equal_sides(json_object_get(plan, "harness")) &&
         json_array_size(json_object_get(plan, "functions")) == 0;
}

static bool refuse_unknown_functions(const Subject *subject, GError **error) {
  const Analysis *analysis = subject->analysis;
  const char *side = options_are_single(subject->options) ? "the code" : "the new side";
  if (analysis->unknown->len == 0)
    return true;
  const char *name = analysis->unknown->pdata[0];
  const char *nearest = suggest_nearest(name, analysis->functions);
  if (!nearest || strings_contain(analysis->removed, name))
    return FAIL(error, "%s has no function '%s'", side, name);
  return FAIL(error, "%s has no function '%s'; did you mean '%s'?", side, name, nearest);
}

bool link_worker(Subject *subject, GError **error) {
  g_autoptr(json_t) plan = plan_new(subject);
  if (has_nothing_to_ask(plan)) {
    subject->analysis = item_new(&analysis_type);
    return true;
  }
  g_autofree char *entry = plugin_cache_entry(subject, plan, error);
  if (!entry)
    return false;
  g_autofree char *analysis_path = g_strconcat(entry, ".json", NULL);
  g_autofree char *worker = g_strconcat(entry, ".worker", NULL);
  g_autoptr(Analysis) cached =
      cache_touch(analysis_path) ? read_analysis(analysis_path, NULL) : NULL;
  subject->analysis =
      cached && (!needs_worker(cached) || (cache_touch(worker) && use_libraries(subject, worker)))
          ? g_steal_pointer(&cached)
          : build(subject, plan, analysis_path, worker, error);
  if (!subject->analysis || !refuse_unknown_functions(subject, error))
    return false;
  if (needs_worker(subject->analysis))
    subject->worker = g_steal_pointer(&worker);
  return true;
}
