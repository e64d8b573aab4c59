#include "configurations/entries.h"

#include "compile/cache.h"
#include "compile/compiler.h"
#include "sources/flags.h"
#include "sources/includes.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

static bool patch_bears_on(const Subject *subject, const Unit *entry) {
  const Unit *before = sources_entry_like(subject->sources, OLD, entry->path, entry);
  return before && (!units_have_same_flags(before, entry) ||
                    includes_reach_change(subject->revisions, NEW, entry));
}

static char *digest_of_all_code(Revision *revision) {
  g_autoptr(GPtrArray) parts = strings_new();
  const GPtrArray *const lists[] = {revision->files, revision->generated};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    FOR_EACH (const char *, path, lists[i])
      if (is_code(path))
        strings_add_all(parts, WORDS(path, revision_digest(revision, path)));
  return strings_digest(parts);
}

/* compiler_digest_of_code for an entry. It is cached, since it runs the preprocessor and a file
 * with many entries needs it many times. */
static char *digest_of_code(const Subject *subject, const Unit *entry, GError **error) {
  const Unit *const units[] = {
      [OLD] = sources_entry_like(subject->sources, OLD, entry->path, entry), [NEW] = entry};
  g_autoptr(GPtrArray) parts = strings_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    char *recipe = units[side] ? cache_recipe(subject, side, units[side], error) : g_strdup("");
    if (!recipe)
      return NULL;
    g_ptr_array_add(parts, recipe);
    g_ptr_array_add(parts, digest_of_all_code(subject->revisions[side]));
  }
  g_autofree char *key = strings_digest(parts);
  g_autofree char *path = g_strdup_printf("%s/%s.code", subject->workspace->cache, key);
  char *digest = NULL;
  if (cache_touch(path) && g_file_get_contents(path, &digest, NULL, NULL))
    return digest;
  digest = compiler_digest_of_code(subject, units, NULL, error);
  if (digest)
    file_write(path, digest, strlen(digest), NULL);
  return digest;
}

static GPtrArray *spelt_flags(const Unit *unit, bool has_folders) {
  GPtrArray *words = strings_new();
  for (guint i = 0; i < unit->flags->len; i++) {
    const char *flag = unit->flags->pdata[i];
    const char *value =
        flag_has_value(flag) && i + 1 < unit->flags->len ? unit->flags->pdata[++i] : "";
    if (has_folders || !flag_names_include_folder(flag))
      strings_add_printf(words, "%s%s%s", flag, *value && flag[2] ? " " : "", value);
  }
  return words;
}

/* Names a configuration by the flags that its entry has and `first` lacks, or else by the reverse.
 * Include folders count only if nothing else differs: they mostly just follow the build's
 * target. */
static char *name_of(const Unit *entry, const Unit *first, bool has_folders) {
  g_autoptr(GPtrArray) own = spelt_flags(entry, has_folders);
  g_autoptr(GPtrArray) usual = spelt_flags(first, has_folders);
  for (guint i = own->len; i-- > 0;) {
    if (strings_contain(usual, own->pdata[i])) {
      strings_remove(usual, own->pdata[i]);
      g_ptr_array_remove_index(own, i);
    }
  }
  if (own->len + usual->len == 0 && !has_folders)
    return name_of(entry, first, true);
  g_autofree char *list = strings_join(own->len > 0 ? own : usual, " ");
  return g_strconcat(own->len > 0 ? "" : "no ", list, NULL);
}

/* The digests of what the configurations so far make of one file. */
static GHashTable *digests_so_far(const Subject *subject, const Unit *first,
                                  const GPtrArray *configurations, GError **error) {
  g_autoptr(GHashTable) digests = string_set_new();
  for (guint i = 0; i <= configurations->len; i++) {
    const Unit *model = i ? ((const Configuration *)configurations->pdata[i - 1])->model : first;
    char *digest = digest_of_code(
        subject, sources_entry_like(subject->sources, NEW, first->path, model), error);
    if (!digest)
      return NULL;
    g_hash_table_add(digests, digest);
  }
  return g_steal_pointer(&digests);
}

static bool add_for_file(const Subject *subject, const Unit *unit, GPtrArray *configurations,
                         GError **error) {
  const Unit *first = sources_entry_like(subject->sources, NEW, unit->path, unit);
  g_autoptr(GHashTable) digests = NULL;
  FOR_EACH (const Unit *, entry, subject->sources->entries[NEW]) {
    if (!g_str_equal(entry->path, unit->path) || units_have_same_flags(entry, first) ||
        !patch_bears_on(subject, entry))
      continue;
    digests = digests ? digests : digests_so_far(subject, first, configurations, error);
    char *digest = digests ? digest_of_code(subject, entry, error) : NULL;
    if (!digest)
      return false;
    if (g_hash_table_add(digests, digest)) {
      g_autofree char *name = name_of(entry, first, false);
      Configuration *configuration = configuration_new(name);
      configuration->model = entry;
      g_ptr_array_add(configurations, configuration);
    }
  }
  return true;
}

bool entries_find_configurations(const Subject *subject, GPtrArray *configurations,
                                 GError **error) {
  FOR_EACH (const Unit *, unit, subject->units[NEW])
    if (!unit->is_guessed && !add_for_file(subject, unit, configurations, error))
      return false;
  return true;
}
