#include "compile/inactive.h"

#include "compile/compiler.h"
#include "report/remarks.h"
#include "revisions/diff.h"
#include "sources/kinds.h"
#include "support/files.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

/* A changed line under an #if, until the preprocessor is seen to keep something of its branch. */
typedef struct {
  const char *path;
  unsigned line;
  const Branch *branch;
} Suspect;

/* `extern "C" {` and its brace, or an #error, hold no behaviour. */
static bool holds_code(const Outline *outline, const Branch *branch) {
  enum { LINKAGE_TOKENS = 3 };
  unsigned count = 0;
  const Token *tokens = outline_tokens_on(outline, branch->first_line,
                                          branch->last_line + 1 - branch->first_line, &count);
  unsigned code_tokens = 0;
  for (unsigned i = 0; i < count; i++) {
    if (i > 0 && tokens[i - 1].starts_directive && token_is(&tokens[i], "define"))
      return true;
    code_tokens += !tokens[i].is_in_directive;
  }
  return code_tokens > LINKAGE_TOKENS || (code_tokens > 0 && token_is(&tokens[count - 1], ";"));
}

static GArray *find_suspects(const Subject *subject) {
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
  const Branch *previous = NULL;
  FOR_EACH (const Hunk *, hunk, subject->hunks) {
    /* A new file has nothing to be compared with, and nobody calls a test. */
    if (!revision_has(subject->revisions[OLD], hunk->path) || is_auxiliary(hunk->path))
      continue;
    const Outline *outline = revision_outline(subject->revisions[NEW], hunk->path);
    for (guint i = 0; i < MAX(hunk->lines[NEW]->len, 1); i++) {
      unsigned line = hunk->first_line[NEW] + i;
      const Branch *branch = outline_branch_at(outline, line);
      if (branch && branch != previous && holds_code(outline, branch))
        g_array_append_vals(suspects, &(Suspect){hunk->path, line, branch}, 1);
      previous = branch;
    }
  }
  return suspects;
}

static void clear_suspects_at(GArray *suspects, const char *path, unsigned line) {
  for (guint i = suspects->len; i-- > 0;) {
    const Suspect *suspect = &g_array_index(suspects, Suspect, i);
    if (suspect->branch->first_line <= line && line <= suspect->branch->last_line &&
        g_strcmp0(suspect->path, path) == 0)
      g_array_remove_index(suspects, i);
  }
}

/* `marker` is `# LINE "FILE" FLAGS`. */
static char *file_of_marker(const char *marker) {
  const char *first = strchr(marker, '"');
  const char *last = strrchr(marker, '"');
  g_autofree char *escaped = first < last ? g_strndup(first + 1, (gsize)(last - first - 1)) : NULL;
  g_autofree char *path = escaped ? g_strcompress(escaped) : NULL;
  return path ? path_tidy(path) : NULL;
}

static void clear_suspects_in(GArray *suspects, char *preprocessed) {
  g_autofree char *path = NULL;
  unsigned line = 0;
  for (char *text; (text = strsep(&preprocessed, "\n"));) {
    if (g_str_has_prefix(text, "# ") && g_ascii_isdigit(text[2])) {
      line = (unsigned)strtoul(text + 2, NULL, 10);
      g_free(path);
      path = file_of_marker(text);
      continue;
    }
    if (text[strspn(text, " \t")])
      clear_suspects_at(suspects, path, line);
    line++;
  }
}

static bool reads_a_suspect(const Unit *unit, const GArray *suspects) {
  for (guint i = 0; i < suspects->len; i++)
    if (strings_contain(unit->dependencies, g_array_index(suspects, Suspect, i).path))
      return true;
  return false;
}

static bool preprocess(const Revision *revision, const Unit *unit, GArray *suspects,
                       GError **error) {
  g_autoptr(Process) clang = compiler_start(revision, unit, WORDS("-E", "-dD"), error);
  if (!clang || !process_wait(clang, error))
    return false;
  g_autoptr(GString) output = process_output(clang);
  clear_suspects_in(suspects, output->str);
  return true;
}

bool find_inactive_changes(Subject *subject, GError **error) {
  g_autoptr(GArray) suspects = find_suspects(subject);
  FOR_EACH (const Unit *, unit, subject->units[NEW])
    if (reads_a_suspect(unit, suspects) &&
        !preprocess(subject->revisions[NEW], unit, suspects, error))
      return false;
  for (guint i = 0; i < suspects->len; i++) {
    const Suspect *suspect = &g_array_index(suspects, Suspect, i);
    g_autofree char *text =
        g_strdup_printf("%s:%u changed, but the #if around it is false in this configuration",
                        suspect->path, suspect->line);
    /* A verdict is about one configuration, but not about one in which nothing changed. */
    if (subject->has_chosen_targets ||
        json_array_size(json_object_get(subject->analysis, "changed")) > 0)
      note_add(subject->notes, "inactive", "%s", text);
    else
      gap_add(subject->gaps, suspect->path, "%s; give its flags after --", text);
  }
  return true;
}
