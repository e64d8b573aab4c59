/* The patch, coloured by what ran. Each colour also has a symbol, so it reads without colour. */
#include "formats/html.h"

#include "formats/wording.h"
#include "support/strings.h"

enum { MOST_LINES_UNFOLDED = 600 };

static void append_number(GString *out, long long number) {
  if (number > 0)
    html_printf(out, "<td class=\"number\">%lld</td>", number);
  else
    html_printf(out, "<td class=\"number\"></td>");
}

static void append_row(GString *out, LineKind kind, Answer ran, long long old, long long new,
                       const char *text) {
  const char *sign = kind == LINE_ADDED ? "+" : kind == LINE_REMOVED ? "−" : "";
  const char *state = ran == YES ? " ran" : ran == NO ? " idle" : "";
  html_printf(out, "<tr class=\"%s%s\">", line_kind_word(kind), state);
  append_number(out, old);
  append_number(out, new);
  if (ran != UNANSWERED)
    html_printf(out, "<td class=\"state\" title=\"%s\">%s</td>", ran == YES ? "ran" : "never ran",
                ran == YES ? "✓" : "✗");
  else
    html_printf(out, "<td class=\"state\"></td>");
  html_printf(out, "<td class=\"sign\">%s</td><td class=\"text\">%s</td></tr>\n", sign, text);
}

void html_excerpt(GString *out, const Finding *finding) {
  const GPtrArray *removed = finding->removed;
  const GPtrArray *added = finding->added;
  if (removed->len + added->len == 0)
    return;
  html_printf(out, "<div class=\"code\"><table>\n");
  FOR_EACH (const SourceLine *, line, removed)
    append_row(out, LINE_REMOVED, UNANSWERED, line->line, 0, line->text);
  FOR_EACH (const SourceLine *, line, added)
    append_row(out, LINE_ADDED, UNANSWERED, 0, line->line, line->text);
  html_printf(out, "</table></div>\n");
}

static bool is_at(const Finding *finding, const DiffFile *file, const DiffLine *line) {
  return line->new > 0 && finding->line == line->new && g_str_equal(finding->file, file->file);
}

bool html_diff_has(const Report *report, const Finding *finding) {
  const DiffFile *file = ITEMS_FIND(DiffFile, report->diff, file, finding->file);
  if (!file)
    return false;
  FOR_EACH (const DiffHunk *, hunk, file->hunks)
    FOR_EACH (const DiffLine *, line, hunk->lines)
      if (is_at(finding, file, line))
        return true;
  return false;
}

static void append_pointers(GString *out, const Report *report, const DiffFile *file,
                            const DiffLine *line) {
  const GPtrArray *const lists[] = {report->findings, report->accepted};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    FOR_EACH (const Finding *, finding, lists[i]) {
      if (!is_at(finding, file, line))
        continue;
      const char *id = finding->id;
      bool is_accepted = finding->acceptance;
      g_autofree char *headline = wording_headline(finding, report_is_single(report));
      html_printf(out,
                  "<tr class=\"pointer %s\" id=\"at-%s\"><td colspan=\"4\"></td>"
                  "<td><a href=\"#finding-%s\">↑ %s%s</a></td></tr>\n",
                  is_accepted ? "accepted" : "diverged", id, id, headline,
                  is_accepted ? " (accepted)" : "");
    }
  }
}

typedef struct {
  unsigned all;
  unsigned changed_code;
  unsigned ran;
} LineCounts;

static LineCounts count_lines(const DiffFile *file) {
  LineCounts counts = {0};
  FOR_EACH (const DiffHunk *, hunk, file->hunks) {
    FOR_EACH (const DiffLine *, line, hunk->lines) {
      bool is_changed = line->kind != LINE_CONTEXT;
      counts.all++;
      counts.changed_code += is_changed && line->ran != UNANSWERED;
      counts.ran += is_changed && line->ran == YES;
    }
  }
  return counts;
}

static void append_file_title(GString *out, const DiffFile *file, LineCounts counts) {
  const char *name = file->file;
  const char *old_name = text_or_empty(file->old_file);
  html_printf(out, "<summary><code>%s</code> <span class=\"quiet\">", name);
  if (!*old_name)
    html_printf(out, "new file · ");
  else if (!g_str_equal(name, old_name))
    html_printf(out, "was %s · ", old_name);
  if (counts.changed_code > 0)
    html_printf(out, "%u of %u changed lines with code ran", counts.ran, counts.changed_code);
  else
    html_printf(out, "no changed line has code to run");
  html_printf(out, "</span></summary>\n");
}

static void append_file(GString *out, const Report *report, const DiffFile *file) {
  LineCounts counts = count_lines(file);
  html_printf(out, "<details class=\"card file\"%s>\n",
              counts.all <= MOST_LINES_UNFOLDED ? " open" : "");
  append_file_title(out, file, counts);
  html_printf(out, "<div class=\"code\"><table>\n");
  FOR_EACH (const DiffHunk *, hunk, file->hunks) {
    if (hunk_index > 0)
      html_printf(out, "<tr class=\"gap\"><td colspan=\"5\">⋯</td></tr>\n");
    FOR_EACH (const DiffLine *, line, hunk->lines) {
      append_row(out, line->kind, line->ran, line->old, line->new, line->text);
      append_pointers(out, report, file, line);
    }
  }
  html_printf(out, "</table></div>\n</details>\n");
}

void html_diff(GString *out, const Report *report) {
  const GPtrArray *files = report->diff;
  if (files->len == 0)
    return;
  html_printf(out, "<section id=\"diff\">\n<h2>What ran</h2>\n<p class=\"legend\">"
                   "<span class=\"added ran\">✓ ran</span> "
                   "<span class=\"added idle\">✗ never ran</span> "
                   "<span class=\"added\">+ no changed code to run</span> "
                   "<span class=\"removed\">− removed</span></p>\n<div class=\"cards\">\n");
  FOR_EACH (const DiffFile *, file, files)
    append_file(out, report, file);
  html_printf(out, "</div>\n</section>\n");
}
