/* The patch, coloured by what ran. A sign says the same as each colour. */
#include "formats/html.h"

#include "formats/wording.h"
#include "support/strings.h"

enum { MOST_LINES_UNFOLDED = 600 };

static void append_number(GString *out, json_int_t number) {
  if (number > 0)
    html_printf(out, "<td class=\"number\">%lld</td>", number);
  else
    html_printf(out, "<td class=\"number\"></td>");
}

static void append_row(GString *out, const char *kind, const json_t *ran, json_int_t old,
                       json_int_t new, const char *text) {
  const char *sign = g_str_equal(kind, "added") ? "+" : g_str_equal(kind, "removed") ? "−" : "";
  const char *state = json_is_true(ran) ? " ran" : json_is_false(ran) ? " idle" : "";
  html_printf(out, "<tr class=\"%s%s\">", kind, state);
  append_number(out, old);
  append_number(out, new);
  if (json_is_boolean(ran))
    html_printf(out, "<td class=\"state\" title=\"%s\">%s</td>",
                json_is_true(ran) ? "ran" : "never ran", json_is_true(ran) ? "✓" : "✗");
  else
    html_printf(out, "<td class=\"state\"></td>");
  html_printf(out, "<td class=\"sign\">%s</td><td class=\"text\">%s</td></tr>\n", sign, text);
}

void html_excerpt(GString *out, const json_t *finding) {
  const json_t *removed = json_object_get(finding, "removed");
  const json_t *added = json_object_get(finding, "added");
  if (json_array_size(removed) + json_array_size(added) == 0)
    return;
  html_printf(out, "<div class=\"code\"><table>\n");
  JSON_FOR_EACH (line, removed)
    append_row(out, "removed", NULL, json_get_number(line, "line"), 0, json_get_text(line, "text"));
  JSON_FOR_EACH (line, added)
    append_row(out, "added", NULL, 0, json_get_number(line, "line"), json_get_text(line, "text"));
  html_printf(out, "</table></div>\n");
}

static bool is_at(const json_t *finding, const json_t *file, const json_t *line) {
  return json_get_number(line, "new") > 0 &&
         json_get_number(finding, "line") == json_get_number(line, "new") &&
         g_str_equal(json_get_text(finding, "file"), json_get_text(file, "file"));
}

bool html_diff_has(const json_t *report, const json_t *finding) {
  const json_t *file =
      json_find(json_object_get(report, "diff"), "file", json_get_text(finding, "file"));
  JSON_FOR_EACH (hunk, json_object_get(file, "hunks"))
    JSON_FOR_EACH (line, json_object_get(hunk, "lines"))
      if (is_at(finding, file, line))
        return true;
  return false;
}

static void append_pointers(GString *out, const json_t *report, const json_t *file,
                            const json_t *line) {
  for (const char *const *key = WORDS("findings", "accepted"); *key; key++) {
    JSON_FOR_EACH (finding, json_object_get(report, *key)) {
      if (!is_at(finding, file, line))
        continue;
      const char *id = json_get_text(finding, "id");
      bool is_accepted = json_object_get(finding, "acceptance");
      g_autofree char *headline = wording_headline(report, finding);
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

static LineCounts count_lines(const json_t *file) {
  LineCounts counts = {0};
  JSON_FOR_EACH (hunk, json_object_get(file, "hunks")) {
    JSON_FOR_EACH (line, json_object_get(hunk, "lines")) {
      bool is_added = g_str_equal(json_get_text(line, "kind"), "added");
      counts.all++;
      counts.changed_code += is_added && json_is_boolean(json_object_get(line, "ran"));
      counts.ran += is_added && json_get_flag(line, "ran");
    }
  }
  return counts;
}

static void append_file_title(GString *out, const json_t *file, LineCounts counts) {
  const char *name = json_get_text(file, "file");
  const char *old_name = json_get_text(file, "old_file");
  html_printf(out, "<summary><code>%s</code> <span class=\"quiet\">", name);
  if (!*old_name)
    html_printf(out, "new file · ");
  else if (!g_str_equal(name, old_name))
    html_printf(out, "was %s · ", old_name);
  if (counts.changed_code > 0)
    html_printf(out, "%u of %u changed lines with code ran", counts.ran, counts.changed_code);
  else
    html_printf(out, "no added line has code");
  html_printf(out, "</span></summary>\n");
}

static void append_file(GString *out, const json_t *report, const json_t *file) {
  LineCounts counts = count_lines(file);
  html_printf(out, "<details class=\"card file\"%s>\n",
              counts.all <= MOST_LINES_UNFOLDED ? " open" : "");
  append_file_title(out, file, counts);
  html_printf(out, "<div class=\"code\"><table>\n");
  JSON_FOR_EACH (hunk, json_object_get(file, "hunks")) {
    if (hunk_index > 0)
      html_printf(out, "<tr class=\"gap\"><td colspan=\"5\">⋯</td></tr>\n");
    JSON_FOR_EACH (line, json_object_get(hunk, "lines")) {
      append_row(out, json_get_text(line, "kind"), json_object_get(line, "ran"),
                 json_get_number(line, "old"), json_get_number(line, "new"),
                 json_get_text(line, "text"));
      append_pointers(out, report, file, line);
    }
  }
  html_printf(out, "</table></div>\n</details>\n");
}

void html_diff(GString *out, const json_t *report) {
  const json_t *files = json_object_get(report, "diff");
  if (json_array_size(files) == 0)
    return;
  html_printf(out, "<section id=\"diff\">\n<h2>What ran</h2>\n<p class=\"legend\">"
                   "<span class=\"added ran\">✓ ran</span> "
                   "<span class=\"added idle\">✗ never ran</span> "
                   "<span class=\"added\">+ no code of its own</span> "
                   "<span class=\"removed\">− removed</span></p>\n<div class=\"cards\">\n");
  JSON_FOR_EACH (file, files)
    append_file(out, report, file);
  html_printf(out, "</div>\n</section>\n");
}
