#include "subject/overlay.h"

#include "support/files.h"
#include "support/strings.h"

#include <string.h>

char *overlay_branch_macro(const char *path, const Branch *branch) {
  return g_strdup_printf("TWINCALL_BRANCH_%x_%u", g_str_hash(path),
                         branch ? branch->first_line : 0);
}

/* Overwrites the #define and #undef lines of the `forced` macros with spaces, so that every other
 * token keeps its position. */
static void blank_definitions(const Outline *outline, const char *original, const GPtrArray *forced,
                              GString *text) {
  const Token *token = (const Token *)outline->tokens->data;
  for (const Token *end = token + outline->tokens->len; end - token > 2; token++) {
    if (!token->starts_directive ||
        !(token_is(token + 1, "define") || token_is(token + 1, "undef")))
      continue;
    g_autofree char *name = token_text(token + 2);
    const Token *last = directive_end(token, end) - 1;
    for (const char *at = token->start;
         strings_contain(forced, name) && at < last->start + last->length; at++)
      if (*at != '\n')
        text->str[at - original] = ' ';
  }
}

/* Inserts a #define at the end of each branch. It works backwards, so that the offsets of earlier
 * branches stay valid. */
static void mark_branches(const Outline *outline, const char *original, const char *path,
                          GString *text) {
  g_autofree char *whole = overlay_branch_macro(path, NULL);
  g_string_append_printf(text, "\n\n#define %s\n", whole);
  for (guint i = outline->branches->len; i-- > 0;) {
    const Branch *branch = &g_array_index(outline->branches, Branch, i);
    g_autofree char *macro = overlay_branch_macro(path, branch);
    g_autofree char *mark = g_strdup_printf("#define %s\n", macro);
    g_string_insert(text, branch->closing->start - original, mark);
  }
}

bool overlay_file(const Subject *subject, Side side, const char *path, const GPtrArray *forced,
                  bool marks_branches, GPtrArray *flags, GError **error) {
  Revision *revision = subject->revisions[side];
  const char *original = revision_text(revision, path);
  const Outline *outline = revision_outline(revision, path);
  g_autoptr(GString) text = g_string_new_len(original, (gssize)revision_size(revision, path));
  if (forced)
    blank_definitions(outline, original, forced, text);
  bool is_edited = memcmp(text->str, original, text->len) != 0;
  if (marks_branches)
    mark_branches(outline, original, path, text);
  else if (!is_edited)
    return true;
  /* The copy is named by its digest, since the bitcode cache sees only its path among the flags. */
  g_autofree char *digest =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
  g_autofree char *copy = g_strdup_printf("%s/%s.overlay", subject->workspace->cache, digest);
  strings_add(flags, "-Xclang=-remap-file");
  strings_add_printf(flags, "-Xclang=%s;%s", path, copy);
  return file_write(copy, text->str, text->len, error);
}

bool overlay_forced_macros(const Subject *subject, Side side, const GPtrArray *units,
                           const GPtrArray *forced, GPtrArray *flags, GError **error) {
  g_autoptr(GHashTable) read = units_dependencies(units);
  g_autoptr(GPtrArray) paths = string_set_sorted(read);
  FOR_EACH (const char *, path, paths)
    if (forced->len > 0 && !g_path_is_absolute(path) &&
        !overlay_file(subject, side, path, forced, false, flags, error))
      return false;
  return true;
}
