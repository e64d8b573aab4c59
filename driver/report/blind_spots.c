#include "report/blind_spots.h"

#include "support/strings.h"

static char *what_is_lacking(const BlindSpot *spot) {
  if (spot->source == BLIND_DESCRIPTOR)
    return g_strdup("a descriptor, and none with contents is generated; pass it a temporary file "
                    "from a --harness, or use twincall run");
  return g_strdup_printf("%s, which only a caller sets; set it in a --harness",
                         text_or_empty(spot->variable));
}

char *blind_spot_of(const Subject *subject, const char *function) {
  FOR_EACH (const BlindSpot *, spot, subject->analysis->blind_spots)
    if (g_str_equal(spot->function, function))
      return what_is_lacking(spot);
  return NULL;
}
