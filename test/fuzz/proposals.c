/* Proposed witnesses, from the user's JSON to the worker's input. Each is refused with a reason, or
 * names its line in the file and becomes as many calls as it has. */
#include "proposals/form.h"
#include "support/fuzz.h"
#include "support/sample_plan.h"
#include "support/strings.h"

#include <string.h>

static void check_calls(const char *program) {
  static struct tc_sequence input;
  struct tc_call calls[TC_MOST_CALLS];
  g_auto(GStrv) proposed = g_strsplit(program, "\n$", -1);
  if (!sample_encode(program, strlen(program), &input))
    REQUIRE(tc_split_input(tc_view(&input), calls) == g_strv_length(proposed) - 1);
}

static void check_file(const char *path, size_t size, bool is_for_harness) {
  g_autoptr(GError) error = NULL;
  g_autoptr(json_t) proposals = proposals_read(path, is_for_harness, &error);
  REQUIRE(!proposals != !error);
  json_int_t line = 1;
  JSON_FOR_EACH (proposal, proposals) {
    REQUIRE(json_get_number(proposal, "line") >= line);
    line = json_get_number(proposal, "line");
    REQUIRE((size_t)line <= size);
    if (*json_get_text(proposal, "reason") || json_get_flag(proposal, "is_whole_file"))
      continue;
    REQUIRE(json_is_string(json_object_get(proposal, is_for_harness ? "input" : "program")));
    g_autoptr(GString) input = hex_decode(json_get_text(proposal, "input"));
    REQUIRE(input);
    if (!is_for_harness)
      check_calls(json_get_text(proposal, "program"));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = scratch_file("proposals.json", data, size);
  check_file(path, size, false);
  check_file(path, size, true);
  return 0;
}
