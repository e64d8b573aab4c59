/* A command line, with a word on each line. Each command refuses it with a message, or takes a
 * budget that can be spent, and tolerances that reach the worker's own parser unchanged. */
#include "commands/command.h"
#include "search/worker.h"
#include "support/fuzz.h"
#include "support/options.h"
#include "support/strings.h"

#include <string.h>

static void check_tolerances(const Options *options) {
  static const char prefix[] = "TWINCALL_OPTIONS=";
  g_autoptr(GPtrArray) environment = worker_environment(options);
  struct tc_options received = {.tolerance.relative = -1};
  char message[256];
  struct tc_text error = tc_text_in(message, sizeof message);
  FOR_EACH (const char *, setting, environment)
    if (g_str_has_prefix(setting, prefix))
      REQUIRE(tc_options_parse(&received, setting + strlen(prefix), &error));
  REQUIRE(received.tolerance.ulps == (uint64_t)options->ulps);
  REQUIRE(received.tolerance.relative == options->rel_tol);
  REQUIRE(received.tolerance.absolute == options->abs_tol);
}

static void check_command_line(const Syntax *syntax, const GPtrArray *words) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Options) options = options_parse(syntax, words, &error);
  REQUIRE(!options != !error);
  if (!options)
    return;
  REQUIRE(options->seconds > 0 && options->jobs > 0 && options->timeout > 0);
  REQUIRE(options->shard_index >= 0 && options->shard_index < options->shard_count);
  REQUIRE(options->runs == NOT_GIVEN || options->runs >= options->shard_count);
  check_tolerances(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const Syntax run_syntax = {.use = FOR_RUN};
  const Syntax *const syntaxes[] = {&check_syntax, &fuzz_syntax, &repair_syntax, &try_syntax,
                                    &run_syntax};
  g_set_prgname("twincall");
  g_autofree char *text = text_of_input(data, size);
  if (g_regex_match_simple("(?m)^(--help|--\\?|-(?!-)[^\n]*[h?])", text, G_REGEX_RAW, 0))
    return -1; /* it would exit */
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
  g_autoptr(GPtrArray) words = strings_of((const char *const *)lines);
  for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++)
    check_command_line(syntaxes[i], words);
  return 0;
}
