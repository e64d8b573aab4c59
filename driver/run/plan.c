#include "run/plan.h"

#include "pass/run/files.h"
#include "revisions/diff.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

static void add_key(json_t *set, const char *bytes, json_t *value) {
  g_autofree char *key = g_utf8_make_valid(bytes, -1);
  json_object_set_new(set, key, value);
}

/* For each changed file, the set of its changed lines. */
static json_t *changed_lines(const Subject *subject) {
  json_t *files = json_object();
  FOR_EACH (const char *, path, subject->changed_files)
    add_key(files, path, json_object());
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    if (!json_object_get(files, hunk->name))
      add_key(files, hunk->name, json_object());
    for (guint i = 0; i < MAX(hunk->lines[NEW]->len, 1); i++) {
      g_autofree char *line = g_strdup_printf("%u", hunk->first_line[NEW] + i);
      add_key(json_object_get(files, hunk->name), line, json_true());
    }
  }
  return files;
}

static GHashTable *words_of_library(Revision *revision) {
  GHashTable *words = string_set_new();
  FOR_EACH (const char *, path, revision->files)
    if (is_code(path) && !is_auxiliary(path))
      string_set_merge(words, revision_outline(revision, path)->words);
  return words;
}

/* How a test configures the library that it includes: the macros that it defines and that the
 * library mentions, with their definitions. */
static char *configuration_in(Revision *revision, const char *path, GHashTable *library) {
  GString *text = g_string_new(NULL);
  GHashTable *macros = revision_outline(revision, path)->macros;
  g_autoptr(GPtrArray) names = string_set_sorted(macros);
  FOR_EACH (const char *, name, names) {
    const Macro *macro = g_hash_table_lookup(macros, name);
    if (g_hash_table_contains(library, name) && !g_str_has_suffix(name, "_IMPLEMENTATION"))
      g_string_append_printf(text, "%s %s\n", name, macro->definition->str);
  }
  return g_string_free(text, FALSE);
}

static void list_configuring_tests(const Subject *subject, json_t *plan) {
  g_autoptr(GHashTable) library = words_of_library(subject->revisions[NEW]);
  FOR_EACH (const char *, path, subject->revisions[NEW]->files) {
    if (!is_code(path) || !is_auxiliary(path))
      continue;
    g_autofree char *before = configuration_in(subject->revisions[OLD], path, library);
    g_autofree char *now = configuration_in(subject->revisions[NEW], path, library);
    if (*now)
      add_key(json_object_get(plan, "configuring"), path, json_true());
    if (!g_str_equal(before, now))
      add_key(json_object_get(plan, "reconfiguring"), path, json_true());
  }
}

static void add_amount(GString *text, const char *key, double amount) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (amount > 0)
    g_string_append_printf(text, ":%s=%s", key, g_ascii_dtostr(digits, sizeof digits, amount));
}

/* The user's own options go first, so that they cannot switch off ours. */
char *plan_runtime_options(const Subject *subject) {
  const Options *options = subject->options;
  const char *scratch = subject->workspace->scratch;
  char quote = strchr(scratch, '"') ? '\'' : '"';
  GString *text = g_string_new(g_getenv("TWINCALL_OPTIONS"));
  g_string_append_printf(text, ":driven=1:skip_unchanged=0:exitcode=0:log=%c%s/" RUN_EVENTS "%c",
                         quote, scratch, quote);
  if (options->ulps > 0)
    g_string_append_printf(text, ":ulps=%ld", options->ulps);
  add_amount(text, "rel_tol", options->rel_tol);
  add_amount(text, "abs_tol", options->abs_tol);
  if (options->signed_zero)
    g_string_append(text, ":signed_zero=1");
  return g_string_free(text, FALSE);
}

static bool write_in_scratch(const Subject *subject, const char *name, const char *text,
                             GError **error) {
  g_autofree char *path = g_build_filename(subject->workspace->scratch, name, NULL);
  return file_write(path, text, strlen(text), error);
}

bool plan_write(const Subject *subject, const GPtrArray *constants, GError **error) {
  g_autoptr(json_t) plan = json_pack("{so s{} s{} s{} s{}}", "lines", changed_lines(subject),
                                     "constants", "functions", "configuring", "reconfiguring");
  FOR_EACH (const char *, name, constants)
    add_key(json_object_get(plan, "constants"), name, json_true());
  for (char **name = subject->options->functions; name && *name; name++)
    add_key(json_object_get(plan, "functions"), *name, json_true());
  list_configuring_tests(subject, plan);
  g_autofree char *text = json_print(plan, JSON_COMPACT);
  g_autofree char *options = plan_runtime_options(subject);
  return write_in_scratch(subject, RUN_PLAN, text, error) &&
         write_in_scratch(subject, RUN_OPTIONS, options, error);
}
