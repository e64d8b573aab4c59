#include "report/blind_spots.h"

#include "support/strings.h"

static char *what_is_lacking(const Subject *subject, const BlindSpot *spot) {
  const char *variable = text_or_empty(spot->variable);
  if (spot->source == BLIND_STDIN)
    return g_strdup("stdin, which is empty; use twincall run, or let it take a FILE *");
  if (spot->source == BLIND_DESCRIPTOR)
    return g_strdup("a descriptor, and none with contents is generated; pass it a temporary file "
                    "from a --harness, or use twincall run");
  if (spot->source == BLIND_SETTING)
    return g_strdup_printf("%s, which only a caller sets; set it in a --harness", variable);
  if (!*variable)
    return g_strdup("the environment; hand its variables over with --env");
  g_auto(GStrv) environment = confinement_environment(subject->workers);
  return g_environ_getenv(environment, variable)
             ? NULL
             : g_strdup_printf("$%s; set that with --env %s=VALUE", variable, variable);
}

char *blind_spot_of(const Subject *subject, const char *function) {
  FOR_EACH (const BlindSpot *, spot, subject->analysis->blind_spots) {
    char *lack = g_str_equal(spot->function, function) ? what_is_lacking(subject, spot) : NULL;
    if (lack)
      return lack;
  }
  return NULL;
}
