/* A JSON report, as `twincall report` and `merge` read it back. It survives writing and reading,
 * and is plausible only if it says so. Every form of it is valid UTF-8,
 * the SARIF is JSON, and none of its text becomes markup on the page. */
#include "formats/formats.h"
#include "formats/text.h"
#include "report/combine.h"
#include "support/fuzz.h"

#include <string.h>

static void check_forms(const Report *report) {
  FOR_EACH (const Finding *, finding, report->findings)
    text_print_finding(finding, report_is_single(report));
  text_print_summary(report);
  g_autofree char *markdown = format_markdown(report);
  g_autofree char *html = format_html(report);
  g_autofree char *sarif = format_sarif(report);
  g_autoptr(json_t) log = json_loads(sarif, JSON_ALLOW_NUL, NULL);
  REQUIRE(json_array_size(json_object_get(log, "runs")) == 1);
  REQUIRE(g_utf8_validate(markdown, -1, NULL) && g_utf8_validate(html, -1, NULL));
  REQUIRE(!strstr(html, "<blink")); /* the seed has it in its strings */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(json_t) json = json_parse((const char *)data, size, NULL);
  g_autoptr(Report) report = item_from_json(&report_type, json, NULL);
  if (!report)
    return -1;
  g_autoptr(json_t) written = item_to_json(report);
  g_autoptr(Report) again = item_from_json(&report_type, written, NULL);
  REQUIRE(items_are_equal(again, report));
  REQUIRE(report->verdict != VERDICT_PLAUSIBLE ||
          g_str_equal(json_get_text(json, "verdict"), "plausible"));
  check_forms(report);
  g_autoptr(GPtrArray) shards = items_new();
  items_add_copy(shards, report);
  items_add_copy(shards, report);
  g_autoptr(GPtrArray) no_gaps = items_new();
  g_autoptr(Report) merged = reports_combine(shards, no_gaps);
  check_forms(merged);
  return 0;
}
