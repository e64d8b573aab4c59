#include "triage/breaks.h"

#include "revisions/diff.h"
#include "subject/interface.h"
#include "support/files.h"
#include "support/strings.h"

#include <string.h>

enum { KEY_DIGITS = 8, CODE_DIGITS = 16 };

static char *digest_of(const char *const *words, size_t digits) {
  g_autoptr(GPtrArray) parts = strings_of(words);
  g_autofree char *digest = strings_digest(parts);
  return g_strndup(digest, digits);
}

static bool names(const char *line, const char *name) {
  g_autoptr(GArray) tokens = tokens_split(line, strlen(line));
  for (guint i = 0; i < tokens->len; i++)
    if (token_is(&g_array_index(tokens, Token, i), name))
      return true;
  return false;
}

static void show_lines(GPtrArray *shown, const Hunk *hunk, Side side, const char *name) {
  FOR_EACH (const char *, line, hunk->lines[side])
    if (names(line, name))
      source_line_add(shown, NULL, (long long)hunk->first_line[side] + line_index, line);
}

/* Points the finding at the first hunk of `path` that removes a line with the lost name. Returns
 * false if there is none. */
static bool point_at_removal(Finding *finding, const Subject *subject, const char *path) {
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    if (g_str_equal(hunk->path, path))
      show_lines(finding->removed, hunk, OLD, finding->seen.target);
    if (finding->removed->len == 0)
      continue;
    show_lines(finding->added, hunk, NEW, finding->seen.target);
    text_set(&finding->file, hunk->name);
    finding->line = MAX(hunk->first_line[NEW], 1);
    return true;
  }
  return false;
}

static void describe_use(Sighting *seen, const Break *item) {
  const Export *export = item->export;
  g_autofree char *prelude =
      item->header ? g_strdup_printf("#include \"%s\"", path_name(item->header)) : NULL;
  g_autofree char *witness =
      text_is_given(export->old_type) && export->line > 0
          ? g_strdup_printf("__typeof__(%s) *use = &%s;", export->old_type, export->name)
          : g_strdup_printf("__typeof__(%s) *use;", export->name);
  text_set(&seen->prelude, text_or_empty(prelude));
  text_set(&seen->witness, witness);
  text_set(&seen->target, export->name);
  text_set(&seen->path, export->name);
  text_set(&seen->old, text_is_given(export->old_type) ? export->old_type : "public");
  text_set(&seen->new, item->loss);
  seen->key = digest_of(WORDS("interface", export->name), KEY_DIGITS);
  seen->code = digest_of(WORDS(export->name, item->loss), CODE_DIGITS);
}

/* All names that one file loses share one edit, so they are grouped into one finding. */
static void add_finding(GPtrArray *singles, const Subject *subject, const Break *item) {
  Finding *finding = items_add_new(singles, &finding_type);
  g_autofree char *file = path_tidy(item->export->file);
  finding->kind = FINDING_INTERFACE;
  describe_use(&finding->seen, item);
  strings_add(finding->cause, item->export->name);
  finding->edits = strings_new();
  strings_add_printf(finding->edits, "%s#interface", file);
  if (!(item->header && point_at_removal(finding, subject, item->header)) &&
      !point_at_removal(finding, subject, file)) {
    text_set(&finding->file, item->header ? item->header : file);
    finding->line = 1;
  }
}

GPtrArray *breaks_as_findings(const Subject *subject) {
  GPtrArray *singles = items_new();
  g_autoptr(GPtrArray) breaks = interface_breaks(subject);
  FOR_EACH (const Break *, item, breaks)
    add_finding(singles, subject, item);
  return singles;
}
