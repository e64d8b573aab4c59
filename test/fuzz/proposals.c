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
  g_autoptr(GPtrArray) proposals = proposals_read(path, is_for_harness, &error);
  REQUIRE(!proposals != !error);
  long long line = 1;
  for (guint i = 0; proposals && i < proposals->len; i++) {
    const Proposal *proposal = proposals->pdata[i];
    REQUIRE(proposal->line >= line && (size_t)proposal->line <= size);
    line = proposal->line;
    if (proposal->flaw || proposal->is_whole_file)
      continue;
    REQUIRE(is_for_harness ? proposal->input : proposal->program);
    g_autoptr(GString) input = hex_decode(text_or_empty(proposal->input));
    REQUIRE(input);
    if (!is_for_harness)
      check_calls(proposal->program);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *path = scratch_file("proposals.json", data, size);
  check_file(path, size, false);
  check_file(path, size, true);
  return 0;
}
