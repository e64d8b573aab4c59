#include "repair/brief.h"

#include "emit/emit.h"
#include "formats/values.h"
#include "formats/wording.h"
#include "revisions/diff.h"
#include "support/strings.h"
#include "syntax/pieces.h"

#include <string.h>

enum { MOST_BYTES_OF_A_WHOLE_FILE = 32 * 1024 };

static const char task[] =
    "The patch below changed behaviour that it should have kept. Edit the files so that each "
    "witness\n"
    "behaves as it did on the old revision, and keep what else the patch does.\n"
    "\n"
    "Every finding is then replayed, and further inputs are generated, so fix the cause and not "
    "the one\n"
    "input. An edit is rejected if it adds TWINCALL_IGNORE, TWINCALL_PURE, TWINCALL_DIFF, "
    "TWINCALL_ENABLED,\n"
    "twincall_assume or an acceptance, changes an invariant or the harness, or removes a target.\n";

/* The fence is longer than any in the text. */
static void append_block(GString *brief, const char *language, const char *text) {
  g_autoptr(GString) fence = g_string_new("```");
  while (strstr(text, fence->str))
    g_string_append(fence, fence->str + fence->len / 2);
  g_string_append_printf(brief, "\n%s%s\n%s%s%s\n", fence->str, language, text,
                         g_str_has_suffix(text, "\n") ? "" : "\n", fence->str);
}

static void append_finding(GString *brief, const Subject *subject, const Report *report,
                           const Finding *finding) {
  g_autofree char *headline = wording_headline(finding, report_is_single(report));
  const char *prelude = finding->seen.prelude;
  g_autofree char *witness =
      g_strconcat(prelude, *prelude ? "\n" : "", finding->seen.witness, NULL);
  g_autofree char *lines = values_lines(&finding->seen, "  ");
  g_autofree char *values =
      g_strdup_printf("%s\n%s\nchanged line: %s:%lld\n%s", finding->seen.path, lines, finding->file,
                      finding->line, text_or_empty(finding->sanitizer_report));
  g_string_append_printf(brief, "\n## Finding %s: %s\n", finding->id, headline);
  append_block(brief, "c", witness);
  append_block(brief, "text", values);
  g_autoptr(PlainTest) test = emit_test(subject, finding, NULL);
  if (test && test->passes_on_old) {
    g_string_append(brief, "\nA test that must pass:\n");
    append_block(brief, "c", test->code);
  }
}

static bool explains_a_finding(const Piece *piece, const GPtrArray *findings) {
  FOR_EACH (const Finding *, finding, findings) {
    long long line = finding->line;
    if (g_str_equal(piece->path, finding->file) && piece->first_line <= line &&
        line <= piece->last_line)
      return true;
    FOR_EACH (const char *, name, piece->names)
      if (g_str_equal(name, finding->seen.target) || strings_contain(finding->cause, name))
        return true;
  }
  return false;
}

static void append_parts_of_file(GString *brief, Revision *revision, const char *path,
                                 const GPtrArray *findings) {
  g_autoptr(GPtrArray) pieces = pieces_new();
  pieces_add(pieces, path, revision_outline(revision, path)->tokens);
  g_auto(GStrv) lines = g_strsplit(revision_text(revision, path), "\n", -1);
  FOR_EACH (const Piece *, piece, pieces) {
    if (!explains_a_finding(piece, findings))
      continue;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned line = piece->first_line; line <= piece->last_line; line++)
      g_string_append_printf(text, "%s\n", lines[line - 1]);
    g_string_append_printf(brief, "\nFrom line %u:\n", piece->first_line);
    append_block(brief, "c", text->str);
  }
}

static void append_sources(GString *brief, const Subject *subject, const GPtrArray *findings) {
  Revision *revision = subject->revisions[NEW];
  FOR_EACH (const DiffFile *, file, subject->diff) {
    const char *path = file->file;
    g_autofree char *full = g_build_filename(revision->origin, path, NULL);
    g_autofree char *name = g_strescape(full, NULL);
    g_string_append_printf(brief, "\n## The new source of %s\n", name);
    if (strlen(revision_text(revision, path)) <= MOST_BYTES_OF_A_WHOLE_FILE)
      append_block(brief, "c", revision_text(revision, path));
    else
      append_parts_of_file(brief, revision, path, findings);
  }
}

char *brief_compose(const Subject *subject, const Report *report) {
  g_autoptr(GString) brief = g_string_new("# Repair a patch\n\n");
  g_string_append(brief, task);
  FOR_EACH (const Finding *, finding, report->findings)
    append_finding(brief, subject, report, finding);
  g_autofree char *diff = diff_as_text(subject->diff);
  g_string_append(brief, "\n## The patch\n");
  append_block(brief, "diff", diff);
  append_sources(brief, subject, report->findings);
  return g_utf8_make_valid(brief->str, -1);
}

char *brief_with_objection(const char *brief, const char *objection) {
  GString *text = g_string_new("# The last edit was rejected\n\nIt is still in the files, which "
                               "the brief below does not show. Put this right first:\n");
  append_block(text, "text", objection);
  g_string_append_printf(text, "\n%s", brief);
  return g_string_free(text, FALSE);
}
