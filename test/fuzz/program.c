/* The text form of a program. Any text is refused with a reason, or stands for calls that survive
 * being printed and read again. */
#include "support/fuzz.h"
#include "support/sample_plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct tc_sequence input;
  if (!sample_encode((const char *)data, size, &input))
    sample_require_round_trip(tc_view(&input));
  return 0;
}
