#include "compile/link.h"

#include "compile/cache.h"
#include "compile/libraries.h"
#include "compile/wrappers.h"
#include "revisions/diff.h"
#include "sources/unit.h"
#include "subject/guests.h"
#include "subject/internals.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/strings.h"
#include "support/suggest.h"
#include "support/terminal.h"
#include "syntax/kinds.h"

#include <string.h>

typedef struct {
  char *clang;
  char *linker;
  char *plugin;
  char *library;
} Tools;

static void tools_clear(Tools *tools) {
  g_free(tools->clang);
  g_free(tools->linker);
  g_free(tools->plugin);
  g_free(tools->library);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tools, tools_clear)

static bool find_tools(Tools *tools, GError **error) {
  tools->clang = installation_find_compiler("clang", error);
  tools->linker = tools->clang ? installation_find_compiler("clang++", error) : NULL;
  tools->plugin = tools->linker ? installation_find(PART_PASS, error) : NULL;
  tools->library = tools->plugin ? installation_find(PART_WORKER, error) : NULL;
  return tools->library != NULL;
}

/* A test's headers do not make anything public, unless the check is about that test. Headers
 * that declare nothing, such as a config.h, are as good as none. */
static json_t *header_names(const Subject *subject) {
  Revision *revision = subject->revisions[NEW];
  g_autoptr(GHashTable) candidates = units_dependencies(subject->units[NEW]);
  FOR_EACH (const char *, path, revision->files)
    if (!is_auxiliary(path) && !options_exclude(subject->options, path))
      string_set_add(candidates, path);
  g_autoptr(GPtrArray) paths = string_set_sorted(candidates);
  g_autoptr(GHashTable) names = string_set_new();
  bool has_interface = subject->adapters->len > 0;
  FOR_EACH (const char *, path, paths) {
    if (!is_header(path) || g_path_is_absolute(path))
      continue;
    const Outline *outline = revision_outline(revision, path);
    string_set_merge(names, outline->words);
    has_interface |= g_hash_table_size(outline->declarations) > 0;
  }
  g_autoptr(GList) wrappers = g_hash_table_get_values(subject->wrapped);
  for (const GList *wrapper = wrappers; wrapper; wrapper = wrapper->next)
    string_set_add(names, wrapper->data);
  g_autoptr(GPtrArray) sorted = string_set_sorted(names);
  return has_interface ? json_texts(sorted) : json_null();
}

static json_t *bitcode_names(const GPtrArray *units) {
  json_t *names = json_array();
  FOR_EACH (const Unit *, unit, units)
    json_array_append_new(names, json_string(unit->bitcode));
  return names;
}

static bool links_other_library(const Subject *subject) {
  const char *const *parts_of_libc = WORDS("-lm", "-lc", "-ldl", "-lrt", "-lpthread", "-pthread");
  FOR_EACH (const char *, flag, subject->link_flags)
    if ((g_str_has_prefix(flag, "-l") || *flag != '-') && !g_strv_contains(parts_of_libc, flag))
      return true;
  return false;
}

/* The files that may define a function which the compiled ones only declare. Null if a library
 * may, too. */
static json_t *uncompiled_files(const Subject *subject) {
  g_autoptr(GPtrArray) paths = strings_new();
  FOR_EACH (const char *, path, subject->revisions[NEW]->files) {
    const Unit *unit = units_find(subject->units[NEW], path);
    if ((is_source(path) || is_other_language(path) || is_template(path)) && !is_auxiliary(path) &&
        (!unit || unit->errors))
      strings_add(paths, path);
  }
  return links_other_library(subject) ? json_null() : json_texts(paths);
}

static json_t *describe_guests(const Subject *subject) {
  json_t *guests = json_array();
  FOR_EACH (const Guest *, guest, subject->guests) {
    json_t *row = json_pack("{so sb s[] s[]}", "file", json_text(guest->paths->pdata[0]), "is_tool",
                            guest->is_tool, "old", "new");
    for (Side side = OLD; side < SIDE_COUNT; side++)
      FOR_EACH (const char *, path, guest->paths)
        json_array_append_new(json_object_get(row, side_name(side)),
                              json_string(units_find(subject->guest_units[side], path)->bitcode));
    json_object_set_new(row, "new_names", json_texts(guest->new_names));
    json_array_append_new(guests, row);
  }
  return guests;
}

/* Their comments may say how a function can be called. */
static json_t *included_headers(const Subject *subject) {
  g_autoptr(GHashTable) files = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(files);
  g_autoptr(GPtrArray) headers = strings_new();
  FOR_EACH (const char *, path, paths)
    if (is_header(path) && !g_path_is_absolute(path))
      strings_add(headers, path);
  return json_texts(headers);
}

/* For each file, by its name alone, the first and last line of each run that the patch adds. */
static json_t *edited_lines(const Subject *subject) {
  json_t *files = json_object();
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    const char *name = path_name(hunk->name);
    if (!json_object_get(files, name))
      json_object_set_new(files, name, json_array());
    json_array_append_new(json_object_get(files, name),
                          json_pack("[ii]", (int)hunk->first_line[NEW],
                                    (int)(hunk->first_line[NEW] + hunk->lines[NEW]->len) - 1));
  }
  return files;
}

static json_t *make_plan(const Subject *subject) {
  g_autoptr(GPtrArray) functions = strings_of((const char *const *)subject->options->functions);
  strings_sort_unique(functions);
  json_t *plan = json_pack("{so so so so}", "old", bitcode_names(subject->units[OLD]), "new",
                           bitcode_names(subject->units[NEW]), "functions", json_texts(functions),
                           "header_names", header_names(subject));
  json_object_set_new(plan, "headers", included_headers(subject));
  json_object_set_new(plan, "edited", edited_lines(subject));
  json_object_set_new(plan, "uncompiled", uncompiled_files(subject));
  if (options_are_single(subject->options))
    json_object_set_new(plan, "single", json_true());
  g_auto(Internals) internals = internals_find(subject);
  json_object_set_new(plan, "internal_headers", json_texts(internals.headers));
  json_object_set_new(plan, "internal_names", json_texts(internals.names));
  json_object_set_new(plan, "is_program", json_boolean(internals.is_program));
  if (guests_are_welcome(subject))
    json_object_set_new(plan, "guests", describe_guests(subject));
  g_autoptr(json_t) harness = json_object();
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const Unit *, unit, subject->harness[side])
      json_object_set_new(harness, side_name(side), json_string(unit->bitcode));
  if (json_object_size(harness) > 0)
    json_object_set(plan, "harness", harness);
  return plan;
}

static char *cache_entry(const Subject *subject, const Tools *tools, const json_t *plan) {
  g_autoptr(GPtrArray) parts = strings_new();
  g_ptr_array_add(parts, json_print(plan, JSON_COMPACT));
  g_ptr_array_add(parts, file_identity(tools->plugin));
  g_ptr_array_add(parts, file_identity(tools->library));
  strings_extend(parts, subject->link_flags);
  g_autofree char *digest = strings_digest(parts);
  return g_build_filename(subject->workspace->cache, digest, NULL);
}

static bool run_step(const Launch *launch, const char *step, GError **error) {
  g_autoptr(Process) process = process_run(launch, error);
  if (!process || process_exit_status(process) == 0)
    return process != NULL;
  g_autofree char *end = process_describe_end(process);
  g_autofree char *errors = process_errors(process);
  return FAIL(error, "cannot %s (%s):\n%s", step, end, errors);
}

/* It runs in the cache, so that the plan holds no path of the user's, which JSON might not hold. */
static bool run_plugin(const Subject *subject, const Tools *tools, const json_t *plan,
                       const char *object, GError **error) {
  g_autofree char *plan_path = workspace_scratch_path(subject->workspace, "plan.json");
  g_autofree char *text = json_print(plan, JSON_COMPACT);
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(tools->clang, "-c", "-x", "c", "/dev/null", "-o", object, "-g", "-O1",
                       "-fsanitize=address,fuzzer-no-link", "-fno-crash-diagnostics"));
  /* Otherwise each unit would be verified again as it is read. */
  strings_add_all(argv, WORDS("-mllvm", "-disable-auto-upgrade-debug-info"));
  strings_add_printf(argv, "-fpass-plugin=%s", tools->plugin);
  g_autoptr(GPtrArray) environment =
      strings_of(WORDS(g_getenv("TWINCALL_VERIFY") ? "TWINCALL_VERIFY=1" : NULL));
  strings_add_printf(environment, "TWINCALL_PLAN=%s", plan_path);
  /* LLVM frees and allocates millions of small blocks, which glibc would sort and merge. */
  strings_add(environment,
              "GLIBC_TUNABLES=glibc.malloc.tcache_count=60000:glibc.malloc.top_pad=0x4000000");
  strings_add_printf(environment, "TMPDIR=%s", subject->compiler_folder);
  Launch launch = {.argv = argv,
                   .folder = subject->workspace->cache,
                   .environment = environment,
                   .confinement = subject->compilers};
  return file_write(plan_path, text, strlen(text), error) &&
         run_step(&launch,
                  json_object_get(plan, "proof") ? "run the prover" : "join the two revisions",
                  error);
}

static bool run_linker(const Subject *subject, const Tools *tools, const GPtrArray *objects,
                       const char *destination, GError **error) {
  g_autofree char *program = subject_compiler_output(subject, "worker");
  g_autofree char *lld = installation_find_compiler("ld.lld", NULL);
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(tools->linker, "-o", program, "-fsanitize=address,undefined,fuzzer"));
  strings_extend(argv, objects);
  strings_add(argv, tools->library);
  strings_extend(argv, subject->link_flags);
  strings_add(argv, "-lm");
  if (lld) /* several times faster on the sanitizers' archives */
    strings_add_printf(argv, "--ld-path=%s", lld);
  g_autoptr(GPtrArray) environment = strings_new();
  strings_add_printf(environment, "TMPDIR=%s", subject->compiler_folder);
  return run_step(
             &(Launch){.argv = argv, .environment = environment, .confinement = subject->compilers},
             "link the two revisions", error) &&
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

/* The flags are kept beside the worker, since a test that is made from a finding needs them too. */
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

static bool link_with_libraries(const Subject *subject, const Tools *tools,
                                const Analysis *analysis, const GPtrArray *objects,
                                const char *worker, GError **error) {
  g_autofree char *path = g_strconcat(worker, ".libraries", NULL);
  g_autoptr(GPtrArray) flags = libraries_find(subject, analysis, objects);
  g_autoptr(GString) bytes = strings_pack(flags);
  if (!file_write(path, bytes->str, bytes->len, error))
    return false;
  use_libraries(subject, worker);
  return run_linker(subject, tools, objects, worker, error);
}

static Analysis *build(const Subject *subject, const Tools *tools, json_t *plan,
                       const char *cached_analysis, const char *cached_worker, GError **error) {
  g_autofree char *object = subject_compiler_output(subject, "worker.o");
  g_autofree char *path = subject_compiler_output(subject, "analysis.json");
  json_object_set_new(plan, "analysis", json_text(path));
  json_object_set_new(plan, "root", json_text(subject->revisions[NEW]->root));
  json_object_set_new(plan, "jobs", json_integer(subject->options->jobs));
  progress_step(options_are_single(subject->options) ? "finding the public functions"
                                                     : "finding what changed");
  g_autoptr(Analysis) analysis =
      run_plugin(subject, tools, plan, object, error) ? read_analysis(path, error) : NULL;
  g_autoptr(GPtrArray) objects = strings_of(WORDS(object));
  for (int part = 0; analysis && part < analysis->parts; part++)
    strings_add_printf(objects, "%s.%d.o", path, part);
  bool ok = analysis &&
            (!needs_worker(analysis) ||
             link_with_libraries(subject, tools, analysis, objects, cached_worker, error)) &&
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
  g_autoptr(json_t) plan = make_plan(subject);
  if (has_nothing_to_ask(plan)) {
    subject->analysis = item_new(&analysis_type);
    return true;
  }
  g_auto(Tools) tools = {0};
  if (!find_tools(&tools, error))
    return false;
  g_autofree char *entry = cache_entry(subject, &tools, plan);
  g_autofree char *analysis_path = g_strconcat(entry, ".json", NULL);
  g_autofree char *worker = g_strconcat(entry, ".worker", NULL);
  g_autoptr(Analysis) cached =
      cache_touch(analysis_path) ? read_analysis(analysis_path, NULL) : NULL;
  subject->analysis =
      cached && (!needs_worker(cached) || (cache_touch(worker) && use_libraries(subject, worker)))
          ? g_steal_pointer(&cached)
          : build(subject, &tools, plan, analysis_path, worker, error);
  if (!subject->analysis || !refuse_unknown_functions(subject, error))
    return false;
  if (needs_worker(subject->analysis))
    subject->worker = g_steal_pointer(&worker);
  return true;
}

static bool run_prover(const Subject *subject, const Tools *tools, json_t *plan,
                       const char *cached_answer, GError **error) {
  g_autofree char *object = subject_compiler_output(subject, "empty.o");
  g_autofree char *path = subject_compiler_output(subject, "answer.json");
  json_object_set_new(plan, "analysis", json_text(path));
  json_object_set_new(plan, "root", json_text(subject->revisions[NEW]->root));
  return run_plugin(subject, tools, plan, object, error) && file_copy(path, cached_answer, error);
}

json_t *link_ask_prover(const Subject *subject, json_t *request, GError **error) {
  g_autoptr(json_t) plan = make_plan(subject);
  json_object_set_new(plan, "proof", request);
  g_auto(Tools) tools = {0};
  if (!find_tools(&tools, error))
    return NULL;
  g_autofree char *entry = cache_entry(subject, &tools, plan);
  g_autofree char *path = g_strconcat(entry, ".json", NULL);
  g_autofree char *text = NULL;
  gsize size = 0;
  return (cache_touch(path) || run_prover(subject, &tools, plan, path, error)) &&
                 g_file_get_contents(path, &text, &size, error)
             ? json_parse(text, size, error)
             : NULL;
}
