/* The worker's decoder. Any bytes give arguments that fit their memory. Giving each call just the
 * bytes that it needs changes no argument, and neither does going through the text form. */
#include "support/fuzz.h"
#include "support/sample_plan.h"

static struct tc_decoded decoded;

static void check_value(const struct tc_value *value) {
  REQUIRE(value->kind != TC_ADDRESS || value->count <= value->capacity);
  bool has_members = value->type->kind == TC_STRUCT || value->type->kind == TC_FUNCTION;
  for (size_t i = 0; value->parts && i < value->count; i++) {
    const struct tc_value *part = &value->parts[i];
    unsigned length = has_members ? tc_members_of(value->type)[i].length : 0;
    if (length && part->kind == TC_ADDRESS && value->parts[length - 1].kind == TC_SCALAR)
      REQUIRE(*value->parts[length - 1].bytes ==
              (uint8_t)(value == &decoded.arguments && tc_is_lengthened(&decoded, i)
                            ? decoded.tail.length
                            : part->count));
    check_value(part);
  }
}

/* The mutator and the shrinker write wherever a field says. */
static void check_fields(void) {
  size_t end = 0;
  for (size_t i = 0; i < decoded.field_count; i++) {
    REQUIRE(decoded.fields[i].start >= end);
    end = decoded.fields[i].start + decoded.fields[i].size;
  }
  REQUIRE(end <= decoded.consumed);
}

/* False if that would make the input too long. */
static bool fit_each_call(struct tc_sequence *input) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t i = tc_split_input(tc_view(input), calls); i-- > 0;) {
    if (!tc_decode_for_change(input, &calls[i], &decoded))
      return false;
    check_fields();
    check_value(&decoded.arguments);
  }
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct tc_sequence input;
  tc_load(&input, (struct tc_input){data, size});
  sample_require_round_trip(tc_view(&input));
  g_autofree char *program = sample_print(tc_view(&input));
  if (!fit_each_call(&input))
    return 0;
  g_autofree char *fitted = sample_print(tc_view(&input));
  REQUIRE(g_str_equal(fitted, program));
  return 0;
}
