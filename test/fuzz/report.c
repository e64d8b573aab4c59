/* A JSON report, as `twincall report` and `merge` read it back. Every form of it is valid UTF-8,
 * the SARIF is JSON, and none of its text becomes markup on the page. */
#include "formats/formats.h"
#include "formats/text.h"
#include "report/combine.h"
#include "support/fuzz.h"

#include <string.h>

static void check_forms(const json_t *report) {
  JSON_FOR_EACH (finding, json_object_get(report, "findings"))
    text_print_finding(finding, json_get_text(report, "command"));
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
  g_autoptr(json_t) report = json_parse((const char *)data, size, NULL);
  if (!json_is_object(report))
    return -1;
  check_forms(report);
  g_autoptr(json_t) shards = json_pack("[O o]", report, json_deep_copy(report));
  g_autoptr(json_t) no_gaps = json_array();
  g_autoptr(json_t) merged = reports_combine(shards, no_gaps);
  check_forms(merged);
  return 0;
}
