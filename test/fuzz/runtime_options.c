/* TWINCALL_OPTIONS. It is refused with a message, or every value is within its range, and a later
 * key changes only its own. */
#include "support/fuzz.h"
#include "support/options.h"

#include <math.h>
#include <string.h>

static bool parse(struct tc_options *options, const char *text) {
  char message[256];
  struct tc_text error = tc_text_in(message, sizeof message);
  bool is_accepted = tc_options_parse(options, text, &error);
  REQUIRE(is_accepted == (error.length == 0));
  return is_accepted;
}

static bool is_amount(double value) {
  return value >= 0 && isfinite(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct tc_options options;
  g_autofree char *text = text_of_input(data, size);
  if (!parse(&options, text))
    return 0;
  REQUIRE(options.exit_code <= 255 && options.sample > 0 && options.journal_mb > 0);
  REQUIRE(is_amount(options.tolerance.relative) && is_amount(options.tolerance.absolute));
  REQUIRE(is_amount(options.old_timeout) && (!*options.log || *options.log == '/'));

  struct tc_options overridden;
  g_autofree char *longer = g_strconcat(text, ":exitcode=7", NULL);
  REQUIRE(parse(&overridden, longer) && overridden.exit_code == 7);
  REQUIRE(strcmp(overridden.log, options.log) == 0 && overridden.sample == options.sample);
  return 0;
}
