/* A stored finding, as `emit-test` reads its witness, place and values. Whatever they are, the head
 * of the test stays a comment. A tolerance that is offered for the values is above zero. */
#include "commands/command.h"
#include "emit/compose.h"
#include "support/fuzz.h"
#include "support/strings.h"
#include "triage/tolerance.h"

#include <math.h>
#include <string.h>

static void check_head(const char *code) {
  for (const char *line = code; *line != '\n'; line = strchr(line, '\n') + 1)
    REQUIRE(g_str_has_prefix(line, "//") && strchr(line, '\n')[-1] != '\\');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(json_t) json = json_parse((const char *)data, size, NULL);
  g_autoptr(Finding) finding = item_from_json(&finding_type, json, NULL);
  if (!finding || !finding->seen.call || !finding->seen.place || !finding->seen.values)
    return -1;
  g_autoptr(GPtrArray) no_words = strings_new();
  const Options options = {.syntax = &check_syntax};
  const Layout layout = {.includes = {"", ""}, .arguments = {no_words, no_words}};
  g_autoptr(GPtrArray) checks = checks_for(finding, &options);
  FOR_EACH (const Check *, check, checks) {
    g_autofree char *code = design_compose(
        &(Design){.subject = &(Subject){.options = &options, .sources = &(Sources){0}},
                  .finding = finding,
                  .layout = &layout,
                  .check = check});
    check_head(code);
  }
  g_autoptr(Tolerance) tolerance = tolerance_covering(finding->seen.values);
  REQUIRE(!tolerance ||
          ((tolerance->ulps == NO_NUMBER || tolerance->ulps > 0) &&
           (isnan(tolerance->rel_tol) || tolerance->rel_tol > 0) && tolerance->abs_tol > 0));
  return 0;
}
