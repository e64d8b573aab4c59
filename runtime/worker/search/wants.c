/* Gives a call the stdin and the variables that its function has been seen to ask for. */
#include "libc/given.h"
#include "search.h"

#include <string.h>

static bool has_circumstance(const struct tc_circumstances *present,
                             const struct tc_circumstance *wanted) {
  for (size_t i = 0; i < present->count; i++)
    if (present->items[i].kind == wanted->kind &&
        tc_is_same_name(present->items[i].name, wanted->name))
      return true;
  return false;
}

/* Only a first value: later mutations change it like any other text. */
static size_t some_text(uint8_t bytes[static TC_LONGEST_BLOB], bool is_line) {
  enum { SHORT = 64 };
  static const char *const usual[] = {"", "0", "1", "a", "yes", "12 34"};
  const char *start = usual[tc_below(sizeof usual / sizeof *usual)];
  size_t size = strlen(start);
  tc_copy(bytes, start, size);
  if (tc_one_in(2))
    size = tc_change_text(bytes, size, SHORT);
  if (is_line && (size == 0 || !tc_one_in(4)))
    bytes[size++] = '\n';
  return size;
}

bool tc_meet_want(const struct tc_sides *sides, struct tc_sequence *input, struct tc_call *call) {
  static struct tc_decoded decoded;
  uint64_t wants = sides->wants[call->callable - __twincall_plan.callables];
  if (!wants || !tc_one_in(3) || !tc_decode(tc_view(input), call, &decoded))
    return false;
  for (size_t skipped = tc_below(__builtin_popcountll(wants)); skipped > 0; skipped--)
    wants &= wants - 1;
  const unsigned want = __builtin_ctzll(wants);
  uint8_t bytes[TC_LONGEST_BLOB];
  const struct tc_circumstance circumstance = {
      .kind = want == TC_WANTS_STDIN ? TC_GIVES_STDIN : TC_SETS_VARIABLE,
      .number = 1,
      .name = want == TC_WANTS_STDIN ? "" : tc_unset_variable(want),
      .bytes = bytes,
      .size = some_text(bytes, want == TC_WANTS_STDIN)};
  return !has_circumstance(&decoded.circumstances, &circumstance) &&
         tc_add_circumstance(input, call, &circumstance);
}
