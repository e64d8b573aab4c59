#include "compile/macros.h"

#include "report/remarks.h"
#include "sources/kinds.h"
#include "sources/unit.h"
#include "support/files.h"
#include "support/strings.h"

static void add_expansions(Revision *revision, const GPtrArray *paths, const char *name,
                           GHashTable *words) {
  if (!g_hash_table_add(words, g_strdup(name)))
    return;
  FOR_EACH (const char *, path, paths) {
    const Macro *macro = g_hash_table_lookup(revision_outline(revision, path)->macros, name);
    g_auto(GStrv) parts = macro ? g_strsplit(macro->definition->str, " ", -1) : NULL;
    for (char **part = parts; part && *part; part++)
      add_expansions(revision, paths, *part, words);
  }
}

/* The words in the code of `users`, and those that the macros of `paths` may turn them into. */
static GHashTable *expanded_words(Revision *revision, const GPtrArray *users,
                                  const GPtrArray *paths) {
  GHashTable *words = string_set_new();
  FOR_EACH (const char *, user, users) {
    g_autoptr(GPtrArray) names = string_set_sorted(revision_outline(revision, user)->code_words);
    FOR_EACH (const char *, name, names)
      add_expansions(revision, paths, name, words);
  }
  return words;
}

static GPtrArray *files_with_changed_code(const json_t *analysis) {
  GPtrArray *files = strings_new();
  JSON_FOR_EACH (change, json_object_get(analysis, "changed"))
    g_ptr_array_add(files, path_tidy(json_get_text(change, "file")));
  strings_sort_unique(files);
  return files;
}

/* Any use shows the value of a constant. A macro with parameters may be right for the arguments
 * that the library passes and wrong for others, so it counts only where the code came out changed.
 */
typedef struct {
  GHashTable *anywhere;
  GHashTable *in_changed_code;
} Uses;

static void uses_clear(Uses *uses) {
  g_clear_pointer(&uses->anywhere, g_hash_table_unref);
  g_clear_pointer(&uses->in_changed_code, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Uses, uses_clear)

static void find_uses(const Subject *subject, Uses *uses) {
  g_autoptr(GHashTable) read = units_dependencies(subject->units[NEW]);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  for (guint i = paths->len; i-- > 0;)
    if (g_path_is_absolute(paths->pdata[i]))
      g_ptr_array_remove_index(paths, i);
  g_autoptr(GPtrArray) changed = files_with_changed_code(subject->analysis);
  uses->anywhere = expanded_words(subject->revisions[NEW], paths, paths);
  uses->in_changed_code = expanded_words(subject->revisions[NEW], changed, paths);
}

static bool is_shown(const Subject *subject, Uses *uses, const char *name, const Macro *macro) {
  if (!uses->anywhere)
    find_uses(subject, uses);
  return g_hash_table_contains(macro->has_parameters ? uses->in_changed_code : uses->anywhere,
                               name);
}

/* The patch may have moved it to another header. */
static const Macro *find_new_definition(const Subject *subject, const char **path,
                                        const char *name) {
  Revision *revision = subject->revisions[NEW];
  const Macro *macro = g_hash_table_lookup(revision_outline(revision, *path)->macros, name);
  FOR_EACH (const char *, other, subject->changed_files) {
    if (!macro && is_header(other)) {
      macro = g_hash_table_lookup(revision_outline(revision, other)->macros, name);
      *path = macro ? other : *path;
    }
  }
  return macro;
}

static void judge_macro(Subject *subject, Uses *uses, const char *path, const char *name,
                        const Macro *before) {
  const Macro *after = find_new_definition(subject, &path, name);
  if (!after) {
    if (before->definition->len > 0) /* an include guard is no loss */
      note_add(subject->notes, "removed", "the macro %s was removed from %s", name, path);
    return;
  }
  if (g_string_equal(before->definition, after->definition) || is_shown(subject, uses, name, after))
    return;
  g_autofree char *text = g_strdup_printf(
      "the macro %s (%s:%u) changed, but no compiled code shows how", name, path, after->line);
  if (subject->has_chosen_targets || subject->options->files)
    note_add(subject->notes, "unreached", "%s", text);
  else
    gap_add(subject->gaps, name, "%s; use it in a function to have it checked", text);
}

void find_unseen_macros(Subject *subject) {
  g_auto(Uses) uses = {0};
  FOR_EACH (const char *, path, subject->changed_files) {
    if (!is_header(path) || is_auxiliary(path))
      continue;
    GHashTable *macros = revision_outline(subject->revisions[OLD], path)->macros;
    g_autoptr(GPtrArray) names = string_set_sorted(macros);
    FOR_EACH (const char *, name, names)
      judge_macro(subject, &uses, path, name, g_hash_table_lookup(macros, name));
  }
}
