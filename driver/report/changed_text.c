#include "report/changed_text.h"

#include "model/account.h"
#include "revisions/diff.h"
#include "support/tokens.h"

#include <string.h>

struct ChangedText {
  const Subject *subject;
  GHashTable *hunks;             /* by account_place of each line that they hold */
  GHashTable *files[SIDE_COUNT]; /* path to its lines */
};

ChangedText *changed_text_new(const Subject *subject) {
  ChangedText *text = g_new(ChangedText, 1);
  text->subject = subject;
  text->hunks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (Side side = OLD; side < SIDE_COUNT; side++)
    text->files[side] =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (Hunk *, hunk, subject->hunks) {
    const DiffFile *file = ITEMS_FIND(DiffFile, subject->diff, file, hunk->name);
    const char *paths[] = {
        [OLD] = file && file->old_file ? file->old_file : hunk->name, [NEW] = hunk->name};
    for (Side side = OLD; side < SIDE_COUNT; side++)
      for (guint i = 0; i < hunk->lines[side]->len; i++)
        g_hash_table_insert(
            text->hunks, account_place(side == OLD, paths[side], hunk->first_line[side] + i), hunk);
  }
  return text;
}

void changed_text_free(ChangedText *text) {
  g_hash_table_unref(text->hunks);
  for (Side side = OLD; side < SIDE_COUNT; side++)
    g_hash_table_unref(text->files[side]);
  g_free(text);
}

static const Hunk *hunk_at(const ChangedText *text, Side side, const char *file, long long line) {
  g_autofree char *place = account_place(side == OLD, file, line);
  return g_hash_table_lookup(text->hunks, place);
}

const char *changed_text_line(ChangedText *text, Side side, const char *file, long long line) {
  const Hunk *hunk = hunk_at(text, side, file, line);
  if (hunk)
    return hunk->lines[side]->pdata[line - hunk->first_line[side]];
  GPtrArray *lines = g_hash_table_lookup(text->files[side], file);
  if (!lines) {
    Revision *revision = text->subject->revisions[side];
    g_auto(GStrv) split =
        g_strsplit(revision_has(revision, file) ? revision_text(revision, file) : "", "\n", -1);
    lines = strings_of((const char *const *)split);
    g_hash_table_insert(text->files[side], g_strdup(file), lines);
  }
  return line > 0 && line <= lines->len ? lines->pdata[line - 1] : "";
}

/* A deleted file has no hunks, but all its lines count as changed. */
static bool is_changed(const ChangedText *text, Side side, const char *file, long long line) {
  const Subject *subject = text->subject;
  return hunk_at(text, side, file, line) ||
         (side == OLD && !revision_has(subject->revisions[NEW], file) &&
          strings_contain(subject->changed_files, file) &&
          !ITEMS_FIND(DiffFile, subject->diff, old_file, file));
}

static GArray *tokens_of(const char *line) {
  return tokens_split(line, strlen(line));
}

static bool is_macro_name(const Token *token) {
  for (unsigned i = 0; i < token->length; i++)
    if (g_ascii_islower(token->start[i]))
      return false;
  return token_is_word(token);
}

/* Whether the line has a jump statement, or starts with a macro that may hide one. The compiler
 * also attributes jumps to braces and loop heads, and those lines should not count. */
static bool spells_jump(const char *line) {
  g_autoptr(GArray) tokens = tokens_of(line);
  const Token *first = (const Token *)tokens->data;
  for (const Token *token = first; token < first + tokens->len; token++)
    if (token_is(token, "break") || token_is(token, "continue") || token_is(token, "goto") ||
        token_is(token, "return"))
      return true;
  return tokens->len > 0 && is_macro_name(first);
}

static bool is_only_indented(const Hunk *hunk, Side side, const char *line) {
  g_autofree char *own = g_strstrip(g_strdup(line));
  int balance = 0;
  for (Side each = OLD; hunk && each < SIDE_COUNT; each++) {
    FOR_EACH (const char *, other, hunk->lines[each]) {
      g_autofree char *stripped = g_strstrip(g_strdup(other));
      balance += g_str_equal(own, stripped) ? (each == side ? 1 : -1) : 0;
    }
  }
  return hunk && balance <= 0;
}

/* The line of the nearest changed `case` label among those just above line `code`, or 0. */
static long long find_label(ChangedText *text, Side side, const char *file, long long code) {
  for (long long line = code; line > 0; line--) {
    g_autoptr(GArray) tokens = tokens_of(changed_text_line(text, side, file, line));
    const Token *first = (const Token *)tokens->data;
    bool is_label = tokens->len > 0 && token_is(first, "case");
    if (is_label && is_changed(text, side, file, line))
      return line;
    if (!is_label && line < code && tokens->len > 0 && token_is(first + tokens->len - 1, ";"))
      break;
  }
  return 0;
}

GArray *changed_text_of_probe(ChangedText *text, const Probe *probe, const char *file) {
  const Side side = probe->is_old ? OLD : NEW;
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(long long));
  for (guint i = 0; i < probe->changed->len; i++) {
    long long line = g_array_index(probe->changed, long long, i);
    if (is_changed(text, side, file, line))
      g_array_append_val(lines, line);
  }
  for (guint i = 0; i < probe->jumps->len; i++) {
    long long line = g_array_index(probe->jumps, long long, i);
    const char *source = changed_text_line(text, side, file, line);
    if (is_changed(text, side, file, line) && spells_jump(source) &&
        !is_only_indented(hunk_at(text, side, file, line), side, source))
      g_array_append_val(lines, line);
  }
  long long label = find_label(text, side, file, probe->label_before);
  if (label > 0)
    g_array_append_val(lines, label);
  return lines;
}
