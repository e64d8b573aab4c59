#include "sources/reach.h"

#include "sources/unit.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"

#include <string.h>

struct Index {
  Revision *revision;
  const GPtrArray *units;
  const GPtrArray *harness;
  GPtrArray *pieces;   /* NULL until it is used */
  GHashTable *by_name; /* of lists of pieces */
};

struct Reach {
  Index *index;
  GHashTable *seen;
  GPtrArray *pieces;
};

Index *index_new(Revision *revision, const GPtrArray *units, const GPtrArray *harness) {
  Index *index = g_new(Index, 1);
  *index = (Index){
      revision, units, harness, NULL,
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
  return index;
}

void index_free(Index *index) {
  g_hash_table_unref(index->by_name);
  g_clear_pointer(&index->pieces, g_ptr_array_unref);
  g_free(index);
}

/* -DNAME=VALUE defines a macro as well as any line does. */
static void add_macros_of_flags(const Index *index) {
  g_autoptr(GHashTable) seen = string_set_new();
  FOR_EACH (const Unit *, unit, index->units) {
    for (guint i = 1; i < unit->flags->len; i++) {
      const char *value = unit->flags->pdata[i];
      if (!g_str_equal(unit->flags->pdata[i - 1], "-D") || !g_hash_table_add(seen, g_strdup(value)))
        continue;
      g_autofree char *line = g_strconcat("#define ", value, NULL);
      g_autoptr(GArray) tokens = tokens_split(line, strlen(line));
      pieces_add(index->pieces, "", tokens);
    }
  }
}

static void fill(Index *index) {
  index->pieces = pieces_new();
  g_autoptr(GHashTable) read = units_dependencies(index->units);
  g_autoptr(GHashTable) read_by_harness = units_dependencies(index->harness);
  string_set_merge(read, read_by_harness);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths)
    if (!g_path_is_absolute(path) ||
        (is_source(path) && g_hash_table_contains(read_by_harness, path)))
      pieces_add(index->pieces, path, revision_outline(index->revision, path)->tokens);
  add_macros_of_flags(index);
  FOR_EACH (Piece *, piece, index->pieces) {
    FOR_EACH (char *, name, piece->names) {
      if (!g_hash_table_contains(index->by_name, name))
        g_hash_table_insert(index->by_name, name, g_ptr_array_new());
      g_ptr_array_add(g_hash_table_lookup(index->by_name, name), piece);
    }
  }
}

Reach *reach_new(Index *index) {
  if (!index->pieces)
    fill(index);
  Reach *reach = g_new(Reach, 1);
  *reach = (Reach){index, g_hash_table_new(NULL, NULL), g_ptr_array_new()};
  return reach;
}

void reach_free(Reach *reach) {
  g_hash_table_unref(reach->seen);
  g_ptr_array_unref(reach->pieces);
  g_free(reach);
}

static void take(Reach *reach, Piece *piece) {
  if (g_hash_table_add(reach->seen, piece))
    g_ptr_array_add(reach->pieces, piece);
}

/* Takes the definitions of a name that the file `user`, which may be NULL, refers to. If that file
 * has a static of the name, other files' statics are skipped. */
static bool take_name(Reach *reach, const char *name, const char *user) {
  const GPtrArray *pieces = g_hash_table_lookup(reach->index->by_name, name);
  if (!pieces)
    return false;
  bool has_own = false;
  FOR_EACH (const Piece *, piece, pieces)
    has_own |= piece->is_static && g_strcmp0(piece->path, user) == 0;
  FOR_EACH (Piece *, piece, pieces)
    if (!has_own || !piece->is_static || g_strcmp0(piece->path, user) == 0)
      take(reach, piece);
  return true;
}

void reach_add(Reach *reach, const char *name, const char *file) {
  guint next = reach->pieces->len;
  /* A static variable within a function is named "function.variable". */
  g_autofree char *outer_name = g_strndup(name, strcspn(name, "."));
  if (!take_name(reach, outer_name, file) && file)
    FOR_EACH (Piece *, piece, reach->index->pieces)
      if (g_str_equal(piece->path, file))
        take(reach, piece);
  for (; next < reach->pieces->len; next++) {
    const Piece *piece = reach->pieces->pdata[next];
    GHashTableIter words;
    g_hash_table_iter_init(&words, piece->words);
    for (void *word; g_hash_table_iter_next(&words, &word, NULL);)
      take_name(reach, word, piece->path);
  }
}

bool reach_has_line(const Reach *reach, const char *path, unsigned line) {
  FOR_EACH (const Piece *, piece, reach->pieces)
    if (piece->first_line <= line && line <= piece->last_line && g_str_equal(piece->path, path))
      return true;
  return false;
}

char *reach_digest(const Reach *reach) {
  g_autoptr(GPtrArray) digests = strings_new();
  FOR_EACH (const Piece *, piece, reach->pieces)
    strings_add(digests, piece->digest);
  strings_sort_unique(digests);
  return strings_digest(digests);
}
