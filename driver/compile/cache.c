#include "compile/cache.h"

#include "compile/compiler.h"
#include "support/files.h"
#include "support/strings.h"

#include <utime.h>

enum { LISTS_PER_RECIPE = 8 };

bool cache_touch(const char *path) {
  return utime(path, NULL) == 0;
}

char *cache_recipe(const Subject *subject, Side side, const Unit *unit, GError **error) {
  g_autoptr(GPtrArray) parts = compiler_command(subject, side, unit, error);
  if (!parts)
    return NULL;
  g_ptr_array_add(parts, file_identity(parts->pdata[0]));
  strings_add(parts, revision_digest(subject->revisions[side], unit->path));
  g_auto(GStrv) environment = confinement_environment(subject->compilers);
  const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
  for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
    const char *value = g_environ_getenv(environment, variables[i]);
    strings_add(parts, value ? value : "");
  }
  return strings_digest(parts);
}

/* Adds what the cache key needs for one file that was read. That includes other files' names, since
 * a new file may hide a header of the same name, or change the result of a __has_include. */
static void describe_dependency(Revision *revision, const char *path, GPtrArray *parts) {
  strings_extend(parts, revision_namesakes(revision, path));
  if (g_path_is_absolute(path)) {
    g_ptr_array_add(parts, file_identity(path));
    return;
  }
  strings_add_all(parts, WORDS(path, revision_digest(revision, path)));
  if (g_hash_table_contains(revision_outline(revision, path)->words, "__has_include")) {
    strings_extend(parts, revision->files);
    strings_extend(parts, revision->generated);
  }
}

static char *bitcode_name(const char *recipe, Revision *revision, const GPtrArray *dependencies) {
  g_autoptr(GPtrArray) parts = strings_of(WORDS(recipe));
  FOR_EACH (const char *, path, dependencies)
    describe_dependency(revision, path, parts);
  g_autofree char *digest = strings_digest(parts);
  return g_strconcat(digest, ".bc", NULL);
}

static char *list_path(const char *cache, const char *recipe, unsigned slot) {
  return g_strdup_printf("%s/%s.%u.deps", cache, recipe, slot);
}

bool cache_look_up(const char *cache, const char *recipe, Revision *revision, Unit *unit) {
  for (unsigned slot = 0; slot < LISTS_PER_RECIPE; slot++) {
    g_autofree char *list = list_path(cache, recipe, slot);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(list, &bytes, &size, NULL))
      continue;
    g_autoptr(GPtrArray) dependencies = strings_unpack(bytes, size);
    g_autofree char *name = bitcode_name(recipe, revision, dependencies);
    g_autofree char *path = g_build_filename(cache, name, NULL);
    if (cache_touch(path) && cache_touch(list)) {
      unit->bitcode = g_steal_pointer(&name);
      strings_extend(unit->dependencies, dependencies);
      return true;
    }
  }
  return false;
}

bool cache_add(const char *cache, const char *recipe, Revision *revision, Unit *unit,
               const char *bitcode_path, GError **error) {
  unit->bitcode = bitcode_name(recipe, revision, unit->dependencies);
  g_autofree char *path = g_build_filename(cache, unit->bitcode, NULL);
  g_autofree char *list_digest = strings_digest(unit->dependencies);
  g_autofree char *list = list_path(cache, recipe, g_str_hash(list_digest) % LISTS_PER_RECIPE);
  g_autoptr(GString) bytes = strings_pack(unit->dependencies);
  return file_copy(bitcode_path, path, error) && file_write(list, bytes->str, bytes->len, error);
}
