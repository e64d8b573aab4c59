/* A finding as a card: the witness, and old beside new. */
#include "formats/html.h"

#include "formats/readable.h"
#include "formats/values.h"
#include "formats/variants.h"
#include "formats/wording.h"

#include <string.h>

/* The lengths in bytes of two values' common prefix and suffix. Neither splits a UTF-8
 * character. */
typedef struct {
  size_t start;
  size_t end;
} Shared;

static bool is_inside_character(char byte) {
  return ((guchar)byte & 0xc0) == 0x80;
}

static Shared shared_ends(const char *a, const char *b) {
  size_t a_length = strlen(a);
  size_t b_length = strlen(b);
  size_t shorter = MIN(a_length, b_length);
  Shared shared = {0};
  while (shared.start < shorter && a[shared.start] == b[shared.start])
    shared.start++;
  while (is_inside_character(a[shared.start]))
    shared.start--;
  while (shared.start + shared.end < shorter &&
         a[a_length - shared.end - 1] == b[b_length - shared.end - 1])
    shared.end++;
  while (is_inside_character(a[a_length - shared.end]))
    shared.end--;
  return shared;
}

/* In `'x' in "some text"` the texts part at once, but the byte that matters lies in the string. */
static Shared from_mark(Shared shared, const char *text, const Value *value) {
  const size_t mark = value ? values_mark(text, value) : 0;
  if (mark == 0 || !text[mark] || is_inside_character(text[mark]))
    return shared;
  return (Shared){mark, MIN(shared.end, strlen(g_utf8_next_char(text + mark)))};
}

static void append_value(GString *out, const char *side, const char *value, Shared shared) {
  size_t middle = strlen(value) - shared.start - shared.end;
  g_autofree char *start = g_strndup(value, shared.start);
  g_autofree char *differing = g_strndup(value + shared.start, middle);
  html_printf(out, "<div class=\"%s\"><dt>%s</dt><dd><code>%s<mark>%s</mark>%s</code></dd></div>",
              side, side, start, differing, value + shared.start + middle);
}

static void append_values(GString *out, const Report *report, const Sighting *sighting) {
  const char *path = sighting->path;
  g_autofree char *old = values_old(sighting);
  g_autofree char *new = values_new(sighting);
  if (report_is_single(report)) {
    html_printf(out, "<dl class=\"sides\"><div class=\"new\"><dt><code>%s</code></dt>", path);
    html_printf(out, "<dd><code>%s</code></dd></div></dl>\n", new);
    return;
  }
  html_printf(out, "<p class=\"path\"><code>%s</code></p>\n<dl class=\"sides\">", path);
  const Values *values = sighting->values;
  const Shared shared = shared_ends(old, new);
  append_value(out, "old", old, from_mark(shared, old, values ? values->old : NULL));
  append_value(out, "new", new, from_mark(shared, new, values ? values->new : NULL));
  html_printf(out, "</dl>\n");
}

static void append_evidence(GString *out, const Report *report, const Sighting *sighting) {
  g_autofree char *witness = readable_witness(sighting->prelude, sighting->witness);
  g_autofree char *remark = variant_remark(sighting);
  html_printf(out, "<pre class=\"witness\">%s</pre>\n", witness);
  append_values(out, report, sighting);
  if (remark)
    html_printf(out, "<p class=\"quiet\">%s</p>\n", remark);
}

static void append_trace(GString *out, const Report *report, const Finding *finding) {
  if (text_is_given(finding->sanitizer_report))
    html_printf(out, "<details><summary>%s</summary><pre>%s</pre></details>\n", trace_title(report),
                text_or_empty(finding->sanitizer_report));
}

/* Variants start unfolded, since accepting the finding accepts them all. */
static void append_variant(GString *out, const Report *report, const Finding *finding,
                           guint index) {
  const Finding *variant = finding->variants->pdata[index];
  g_autofree char *title = variant_title(finding, index, report_is_single(report));
  html_printf(out, "<details open><summary>%s</summary>\n", title);
  if (variant_with_same_witness(finding, index))
    append_values(out, report, &variant->seen);
  else
    append_evidence(out, report, &variant->seen);
  append_trace(out, report, variant);
  html_printf(out, "</details>\n");
}

static void append_place(GString *out, const Report *report, const Finding *finding) {
  bool is_linked = html_diff_has(report, finding);
  html_printf(out, "<p class=\"place\">");
  if (is_linked)
    html_printf(out, "<a href=\"#at-%s\">", finding->id);
  html_printf(out, "<code>%s:%lld</code>", finding->file, finding->line);
  html_printf(out, is_linked ? "</a></p>\n" : "</p>\n");
  html_excerpt(out, finding);
}

void html_finding(GString *out, const Report *report, const void *item) {
  const Finding *finding = item;
  const char *id = finding->id;
  const Approval *acceptance = finding->acceptance;
  g_autofree char *headline = wording_headline(finding, report_is_single(report));
  html_printf(out,
              "<article class=\"card finding %s\" id=\"finding-%s\">\n"
              "<h3><span class=\"badge\">%s</span> <span>%s</span> <code class=\"quiet\">%s</code>"
              "</h3>\n",
              acceptance ? "accepted" : "diverged", id, finding_kind_word(finding), headline, id);
  if (acceptance)
    html_printf(out, "<p class=\"why\"><b>Accepted as %s:</b> %s</p>\n", acceptance->as,
                acceptance->why);
  append_evidence(out, report, &finding->seen);
  if (finding->tolerance) {
    g_autofree char *tolerance = wording_tolerance(finding->tolerance);
    html_printf(out, "<p class=\"quiet\">%s</p>\n", tolerance);
  }
  append_place(out, report, finding);
  append_trace(out, report, finding);
  for (guint i = 1; i < variants_count(finding); i++)
    append_variant(out, report, finding, i);
  FOR_EACH (const Sighting *, other, finding->also) {
    if (variants_show(finding, other))
      continue;
    html_printf(out, "<details><summary>Also in <code>%s</code></summary>\n", other->target);
    append_evidence(out, report, other);
    html_printf(out, "</details>\n");
  }
  html_printf(out, "</article>\n");
}
