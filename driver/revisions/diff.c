#include "revisions/diff.h"

#include "support/git.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <stdlib.h>
#include <string.h>

static void hunk_free(void *data) {
  Hunk *hunk = data;
  g_free(hunk->path);
  g_free(hunk->name);
  g_ptr_array_unref(hunk->lines[OLD]);
  g_ptr_array_unref(hunk->lines[NEW]);
  g_free(hunk);
}

GPtrArray *hunks_new(void) {
  return g_ptr_array_new_with_free_func(hunk_free);
}

/* Reads "12,3" or "12". An empty range is named by the line before it. */
static unsigned first_line_of(const char *range) {
  char *end = NULL;
  unsigned line = (unsigned)strtoul(range, &end, 10);
  return g_str_has_prefix(end, ",0 ") ? line + 1 : line;
}

static Hunk *hunk_new(const char *path, const unsigned first_line[SIDE_COUNT]) {
  Hunk *hunk = g_new(Hunk, 1);
  *hunk = (Hunk){.path = g_strdup(path),
                 .name = g_utf8_make_valid(path, -1),
                 .first_line = {first_line[OLD], first_line[NEW]},
                 .lines = {strings_new(), strings_new()}};
  return hunk;
}

/* Where the reading of a unified diff stands. */
typedef struct {
  const char *path;
  GPtrArray *hunks;
  Hunk *hunk;       /* NULL among context lines */
  GPtrArray *lines; /* of the report's last hunk */
  unsigned next_line[SIDE_COUNT];
} Reader;

static void read_line(Reader *reader, char sign, const char *text) {
  DiffLine *line = items_add_new(reader->lines, &diff_line_type);
  line->kind = sign == ' ' ? LINE_CONTEXT : sign == '-' ? LINE_REMOVED : LINE_ADDED;
  text_set(&line->text, text);
  if (sign == ' ') {
    reader->hunk = NULL;
  } else {
    if (!reader->hunk) {
      reader->hunk = hunk_new(reader->path, reader->next_line);
      g_ptr_array_add(reader->hunks, reader->hunk);
    }
    strings_add(reader->hunk->lines[sign == '-' ? OLD : NEW], text);
  }
  if (line->kind != LINE_ADDED)
    line->old = reader->next_line[OLD]++;
  if (line->kind != LINE_REMOVED)
    line->new = reader->next_line[NEW]++;
}

GPtrArray *diff_read(const GString *diff, const char *path, GPtrArray *hunks) {
  GPtrArray *described = items_new();
  Reader reader = {.path = path, .hunks = hunks};
  g_autofree char *text = g_memdup2(diff->str, diff->len + 1);
  for (size_t i = 0; i < diff->len; i++)
    if (text[i] == '\0') /* clang treats a NUL as a space */
      text[i] = ' ';
  for (char *line, *rest = text; (line = strsep(&rest, "\n"));) {
    if (g_str_has_prefix(line, "@@ -")) {
      reader.next_line[OLD] = first_line_of(line + strlen("@@ -"));
      reader.next_line[NEW] = first_line_of(line + strcspn(line, "+"));
      reader.hunk = NULL;
      reader.lines = ((DiffHunk *)items_add_new(described, &diff_hunk_type))->lines;
    } else if (reader.lines && *line && strchr(" +-", *line)) {
      read_line(&reader, *line, g_strchomp(line + 1));
    }
  }
  return described;
}

static bool changes_code(Revision *const revisions[], const char *const paths[], const Hunk *hunk) {
  const Token *tokens[SIDE_COUNT];
  unsigned counts[SIDE_COUNT];
  for (Side side = OLD; side < SIDE_COUNT; side++)
    tokens[side] = outline_tokens_on(revision_outline(revisions[side], paths[side]),
                                     hunk->first_line[side], hunk->lines[side]->len, &counts[side]);
  return counts[OLD] != counts[NEW] || !token_runs_equal(tokens[OLD], tokens[NEW], counts[NEW]);
}

static char *path_or_nothing(Revision *revision, const char *path) {
  return revision_has(revision, path) ? revision_path(revision, path) : g_strdup("/dev/null");
}

static unsigned shared_names(const Outline *a, const Outline *b) {
  g_autoptr(GPtrArray) names = string_set_sorted(a->declarations);
  unsigned count = 0;
  FOR_EACH (const char *, name, names)
    count += g_hash_table_contains(b->declarations, name);
  return count;
}

/* Detects a rename: for a new source or header, the deleted one that shares the most declared names
 * with it. Otherwise `path` itself. */
static const char *former_path(Revision *const revisions[], const char *path) {
  const char *former = path;
  if (revision_has(revisions[OLD], path) || !(is_source(path) || is_header(path)))
    return former;
  unsigned most_shared = 0;
  FOR_EACH (const char *, other, revisions[OLD]->files) {
    if (!(is_source(path) ? is_source(other) : is_header(other)) ||
        revision_has(revisions[NEW], other))
      continue;
    unsigned shared = shared_names(revision_outline(revisions[NEW], path),
                                   revision_outline(revisions[OLD], other));
    if (shared > most_shared) {
      most_shared = shared;
      former = other;
    }
  }
  return former;
}

bool diff_file(Revision *const revisions[SIDE_COUNT], const char *path, GPtrArray *hunks,
               GPtrArray *files, GError **error) {
  if (!revision_has(revisions[NEW], path)) /* a deleted file has no line to point at */
    return true;
  const char *former = former_path(revisions, path);
  g_autofree char *old_path = path_or_nothing(revisions[OLD], former);
  g_autofree char *new_path = revision_path(revisions[NEW], path);
  g_autoptr(GString) diff = git_diff_files(old_path, new_path, error);
  if (!diff)
    return false;
  guint first = hunks->len;
  DiffFile *file = items_add_new(files, &diff_file_type);
  text_set(&file->file, path);
  text_set(&file->old_file, revision_has(revisions[OLD], former) ? former : NULL);
  g_ptr_array_extend_and_steal(file->hunks, diff_read(diff, path, hunks));
  for (guint i = hunks->len; i-- > first;)
    if (!changes_code(revisions, WORDS(former, path), hunks->pdata[i]))
      g_ptr_array_remove_index(hunks, i);
  return true;
}

static void append_hunk(GString *text, const GPtrArray *lines) {
  g_string_append(text, "@@");
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    long long last = 0;
    long long count = 0;
    FOR_EACH (const DiffLine *, line, lines) {
      long long number = side == OLD ? line->old : line->new;
      last = MAX(last, number);
      count += number > 0;
    }
    g_string_append_printf(text, " %c%lld,%lld", side == OLD ? '-' : '+',
                           count ? last - count + 1 : 0, count);
  }
  g_string_append(text, " @@\n");
  FOR_EACH (const DiffLine *, line, lines)
    g_string_append_printf(text, "%c%s\n",
                           line->kind == LINE_REMOVED ? '-'
                           : line->kind == LINE_ADDED ? '+'
                                                      : ' ',
                           line->text);
}

char *diff_as_text(const GPtrArray *files) {
  GString *text = g_string_new(NULL);
  FOR_EACH (const DiffFile *, file, files) {
    const char *former = text_or_empty(file->old_file);
    g_string_append_printf(text, "--- %s%s\n+++ b/%s\n", *former ? "a/" : "/dev/null", former,
                           file->file);
    FOR_EACH (const DiffHunk *, hunk, file->hunks)
      append_hunk(text, hunk->lines);
  }
  return g_string_free(text, FALSE);
}
