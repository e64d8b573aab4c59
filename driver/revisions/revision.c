#include "revisions/revision.h"

#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

typedef struct {
  char *bytes;
  gsize size;
  char *digest;
  Outline *outline; /* made on demand */
} Text;

static void text_free(void *data) {
  Text *text = data;
  if (text->outline)
    outline_free(text->outline);
  g_free(text->bytes);
  g_free(text->digest);
  g_free(text);
}

Revision *revision_new(Side side, const char *label, const char *root, const char *origin) {
  Revision *revision = g_new(Revision, 1);
  *revision = (Revision){.side = side,
                         .label = g_strdup(label),
                         .root = g_strdup(root),
                         .origin = g_strdup(origin),
                         .files = strings_new(),
                         .generated = strings_new(),
                         .absent = strings_new(),
                         .is_editable = g_str_equal(root, origin),
                         .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, text_free),
                         .namesakes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                            (GDestroyNotify)g_ptr_array_unref)};
  return revision;
}

void revision_free(Revision *revision) {
  g_free(revision->label);
  g_free(revision->commit);
  g_free(revision->root);
  g_free(revision->origin);
  g_ptr_array_unref(revision->files);
  g_ptr_array_unref(revision->generated);
  g_ptr_array_unref(revision->absent);
  g_hash_table_unref(revision->texts);
  g_hash_table_unref(revision->namesakes);
  g_free(revision);
}

const char *side_name(Side side) {
  return side == OLD ? "old" : "new";
}

static void list_folder(Revision *revision, const char *folder) {
  g_autofree char *full_folder = revision_path(revision, folder);
  g_autoptr(GPtrArray) names = folder_names(full_folder);
  FOR_EACH (const char *, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *full = revision_path(revision, path);
    if (is_tool_file(name))
      continue;
    if (g_file_test(full, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_SYMLINK))
      strings_add(revision->files, path);
    else
      list_folder(revision, path);
  }
}

void revision_list_folder(Revision *revision, const char *folder) {
  list_folder(revision, g_str_equal(folder, ".") ? "" : folder);
  strings_sort_unique(revision->files);
}

void revision_move(Revision *revision, const char *root) {
  g_autofree char *former = revision->root;
  revision->root = g_strdup(root);
  revision->is_editable = false;
  g_hash_table_remove_all(revision->texts);
  g_hash_table_remove_all(revision->namesakes);
}

char *revision_path(const Revision *revision, const char *path) {
  return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(revision->root, path, NULL);
}

static Text *text_of(Revision *revision, const char *path) {
  Text *text = g_hash_table_lookup(revision->texts, path);
  if (text)
    return text;
  text = g_new0(Text, 1);
  g_autofree char *full = revision_path(revision, path);
  if (g_file_test(full, G_FILE_TEST_IS_REGULAR) &&
      g_file_get_contents(full, &text->bytes, &text->size, NULL))
    text->digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)text->bytes, text->size);
  g_hash_table_insert(revision->texts, g_strdup(path), text);
  return text;
}

bool revision_has(Revision *revision, const char *path) {
  g_autofree char *full = revision_path(revision, path);
  return g_file_test(full, G_FILE_TEST_IS_REGULAR);
}

bool revision_lists(const Revision *revision, const char *path) {
  return strings_contain_sorted(revision->files, path);
}

const char *revision_digest(Revision *revision, const char *path) {
  const char *digest = text_of(revision, path)->digest;
  return digest ? digest : "";
}

const char *revision_text(Revision *revision, const char *path) {
  const char *bytes = text_of(revision, path)->bytes;
  return bytes ? bytes : "";
}

size_t revision_size(Revision *revision, const char *path) {
  return text_of(revision, path)->size;
}

const Outline *revision_outline(Revision *revision, const char *path) {
  Text *text = text_of(revision, path);
  if (!text->outline)
    text->outline = outline_new(text->bytes ? text->bytes : "", text->size);
  return text->outline;
}

static GPtrArray *namesakes_of(Revision *revision, const char *path) {
  GPtrArray *namesakes = g_hash_table_lookup(revision->namesakes, path_name(path));
  if (!namesakes) {
    namesakes = strings_new();
    g_hash_table_insert(revision->namesakes, g_strdup(path_name(path)), namesakes);
  }
  return namesakes;
}

const GPtrArray *revision_namesakes(Revision *revision, const char *path) {
  if (g_hash_table_size(revision->namesakes) == 0) {
    FOR_EACH (const char *, file, revision->files)
      strings_add(namesakes_of(revision, file), file);
    FOR_EACH (const char *, file, revision->generated)
      strings_add(namesakes_of(revision, file), file);
  }
  return namesakes_of(revision, path);
}

bool revisions_differ(Revision *const revisions[SIDE_COUNT], const char *path) {
  if (g_str_equal(revision_digest(revisions[OLD], path), revision_digest(revisions[NEW], path)))
    return false;
  const GArray *before = revision_outline(revisions[OLD], path)->tokens;
  const GArray *after = revision_outline(revisions[NEW], path)->tokens;
  return before->len != after->len ||
         !token_runs_equal((const Token *)before->data, (const Token *)after->data, after->len);
}

/* Mapped, since a tree's data may be far larger than its code. */
static GBytes *map_file(const Revision *revision, const char *path) {
  g_autofree char *full = revision_path(revision, path);
  g_autoptr(GMappedFile) file =
      g_file_test(full, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(full, FALSE, NULL) : NULL;
  return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

GPtrArray *revisions_list_differing(Revision *const revisions[SIDE_COUNT]) {
  GPtrArray *paths = strings_new();
  FOR_EACH (const char *, path, revisions[OLD]->files)
    if (!revision_lists(revisions[NEW], path))
      strings_add(paths, path);
  FOR_EACH (const char *, path, revisions[NEW]->files) {
    g_autoptr(GBytes) before = map_file(revisions[OLD], path);
    g_autoptr(GBytes) after = map_file(revisions[NEW], path);
    if (!revision_lists(revisions[OLD], path) || !g_bytes_equal(before, after))
      strings_add(paths, path);
  }
  strings_sort_unique(paths);
  return paths;
}
