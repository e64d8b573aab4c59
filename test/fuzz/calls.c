/* The worker's decoder. Any bytes give arguments that fit their memory. Giving each call just the
 * bytes that it needs changes no argument, and neither does proposing them and encoding that. */
#include "support/fuzz.h"
#include "support/sample_plan.h"
#include "support/strings.h"

#include <math.h>
#include <string.h>

static struct tc_decoded decoded;

static void spell_bytes(GString *lines, const char *word, const void *bytes, size_t size) {
  g_autofree char *hex = hex_encode(bytes, size);
  g_string_append_printf(lines, "%s %s", word, hex);
}

static void spell_number(GString *lines, const struct tc_value *value) {
  union {
    uint64_t whole;
    float single;
    double twice;
    long double wide;
  } number = {0};
  size_t size = value->type->size;
  memcpy(&number, value->bytes, size);
  long double real = size == sizeof(float)    ? number.single
                     : size == sizeof(double) ? number.twice
                                              : number.wide;
  if (value->type->kind == TC_FLOAT)
    g_string_append_printf(lines, "number %La\n", isnan(real) ? NAN : real);
  else
    g_string_append_printf(lines, "number %lu\n", number.whole);
}

static void spell(GString *lines, const struct tc_value *value);

static void spell_members(GString *lines, const struct tc_value *whole) {
  for (size_t i = 0; i < whole->count; i++) {
    const struct tc_member *member = &tc_members_of(whole->type)[i];
    const struct tc_value *part = &whole->parts[i];
    if (member->length && part->kind == TC_ADDRESS &&
        whole->parts[member->length - 1].kind == TC_SCALAR)
      REQUIRE(*whole->parts[member->length - 1].bytes == (uint8_t)part->count);
    if (whole->type->kind == TC_STRUCT) {
      spell_bytes(lines, "field", tc_name_at(&member->name), strlen(tc_name_at(&member->name)));
      g_string_append_c(lines, '\n');
    }
    if (member->role == TC_LENGTH)
      g_string_append(lines, "any\n");
    else
      spell(lines, part);
  }
}

static void spell(GString *lines, const struct tc_value *value) {
  REQUIRE(value->kind != TC_ADDRESS || value->count <= value->capacity);
  if (value->kind == TC_NULL) {
    g_string_append(lines, "null\n");
  } else if (value->kind == TC_LINKED || value->kind == TC_PAST_END) {
    g_string_append(lines, "any\n");
  } else if (value->kind == TC_SCALAR) {
    spell_number(lines, value);
  } else if (value->type->kind == TC_STRUCT) {
    g_string_append_printf(lines, "fields %zu\n", value->count);
    spell_members(lines, value);
  } else if (value->bytes) {
    spell_bytes(lines, "bytes", value->bytes, value->count);
    g_string_append_c(lines, '\n');
  } else {
    g_string_append_printf(lines, "list %zu\n", value->count);
    for (size_t i = 0; i < value->count; i++)
      spell(lines, &value->parts[i]);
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

static char *as_proposal(struct tc_input input) {
  GString *lines = g_string_new(NULL);
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    check_fields();
    spell_bytes(lines, "call", calls[i].callable->name, strlen(calls[i].callable->name));
    g_string_append_printf(lines, " %zu\n", decoded.arguments.count);
    spell_members(lines, &decoded.arguments);
  }
  return g_string_free(lines, FALSE);
}

/* False if that would make the input too long. */
static bool fit_each_call(struct tc_sequence *input) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t i = tc_split_input(tc_view(input), calls); i-- > 0;)
    if (!tc_decode_for_change(input, &calls[i], &decoded))
      return false;
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct tc_sequence input;
  g_autofree char *proposal = as_proposal((struct tc_input){data, size});
  tc_load(&input, (struct tc_input){data, size});
  if (!fit_each_call(&input))
    return 0;
  g_autofree char *fitted = as_proposal(tc_view(&input));
  REQUIRE(g_str_equal(fitted, proposal));

  const char *refusal = sample_encode(proposal, &input);
  if (refusal && strstr(refusal, "too long"))
    return 0;
  if (refusal)
    fail_property(refusal, __FILE__, __LINE__);
  g_autofree char *encoded = as_proposal(tc_view(&input));
  REQUIRE(g_str_equal(encoded, proposal));
  return 0;
}
