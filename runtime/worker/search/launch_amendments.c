/* Searches around a test: picks an argument of one of its calls, and tries other values for it. */
#include "launches.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_AMENDMENTS = 4, FAVOUR_FOR_A_CHANGE = 8, FAVOUR_FOR_BYTES = 4, NUMBER_TEXT = 64 };

static struct tc_opening chosen;
static size_t total_weight;

/* Later calls of a function weigh less, so that one called for every byte does not crowd out the
 * others. A call that is already amended weighs more, since that launch was worth keeping. */
static size_t weight_of(const struct tc_opening *opening) {
  enum { SCALE = 1024, FAVOUR_FOR_AN_AMENDED_CALL = 8 };
  const size_t weight = (size_t)SCALE * (opening->callable->weight ? FAVOUR_FOR_A_CHANGE : 1) *
                        (opening->type->kind == TC_POINTER ? FAVOUR_FOR_BYTES : 1);
  return opening->is_amended
             ? weight * FAVOUR_FOR_AN_AMENDED_CALL
             : 1 + weight / opening->detail.occurrence / (1 + opening->detail.occurrence / 8);
}

static uint8_t chosen_bytes[TC_LONGEST_DETAIL + 1];
static bool is_gathering;

static void append_to_chosen(struct tc_input more) {
  const size_t size = tc_min(more.size, TC_LONGEST_DETAIL - chosen.detail.value.size);
  tc_copy(chosen_bytes + chosen.detail.value.size, more.bytes, size);
  chosen.detail.value.size += size;
  chosen_bytes[chosen.detail.value.size] = 0;
}

/* Picks one opening by weighted reservoir sampling. A test may feed a text in pieces too small to
 * mutate well, so the pieces from the next calls of that function are appended to the chosen
 * one. */
static void consider(const struct tc_opening *opening) {
  enum { LONGEST_PIECE = 8 };
  const size_t weight = weight_of(opening);
  total_weight += weight;
  if (tc_below(total_weight) < weight) {
    chosen = *opening;
    chosen.detail.value = (struct tc_input){chosen_bytes, 0};
    append_to_chosen(opening->detail.value);
    is_gathering = opening->has_length && !opening->is_amended &&
                   opening->detail.value.size <= LONGEST_PIECE && !tc_one_in(4);
    return;
  }
  is_gathering &= opening->callable == chosen.callable;
  if (is_gathering && tc_is_same_name(opening->detail.parameter, chosen.detail.parameter))
    append_to_chosen(opening->detail.value);
}

bool tc_choose_opening(struct tc_runner *runner, struct tc_input input) {
  total_weight = 0;
  tc_launch_state()->on_opening = consider;
  tc_execute(runner, input, &(struct tc_trial){.patience = TC_PATIENT, .is_observed = true});
  tc_launch_state()->on_opening = NULL;
  if (total_weight > 0 && tc_is_integer(chosen.type))
    tc_listen_for_rivals(runner, input, strtoull((const char *)chosen.detail.value.bytes, NULL, 10),
                         TC_PATIENT);
  return total_weight > 0;
}

static void print_integer(struct tc_text *text, const struct tc_type *type, uint64_t now) {
  const unsigned spare = type->kind == TC_BOOL ? 63 : 64 - 8 * type->size;
  const uint64_t word = tc_some_integer(now, 64 - spare) << spare;
  if (type->kind == TC_SIGNED || type->kind == TC_CHAR)
    tc_print(text, "%ld", (int64_t)word >> spare);
  else
    tc_print(text, "%lu", word >> spare);
}

/* A number at or next to one that the code compared this argument with, or else libFuzzer's
 * mutation. */
static void print_compared_integer(struct tc_text *text, const struct tc_type *type, uint64_t now) {
  if (!tc_one_in(4) && tc_some_rival(&now))
    now += tc_one_in(2) ? 0 : tc_one_in(2) ? 1 : -1;
  else
    LLVMFuzzerMutate((uint8_t *)&now, type->size, type->size);
  const unsigned spare = 64 - 8 * type->size;
  if (type->kind == TC_UNSIGNED)
    tc_print(text, "%lu", now << spare >> spare);
  else
    tc_print(text, "%ld", (int64_t)(now << spare) >> spare);
}

static struct tc_input some_number(void) {
  static char digits[NUMBER_TEXT];
  const struct tc_type *type = chosen.type;
  const char *now = (const char *)chosen.detail.value.bytes;
  const uint64_t word = strtoull(now, NULL, 10);
  struct tc_text text = tc_text_in(digits, sizeof digits);
  if (chosen.is_length)
    tc_print(&text, "%lu", tc_one_in(2) ? tc_below(word) : word - 1 - tc_below(tc_min(word, 4)));
  else if (type->kind == TC_FLOAT)
    tc_print(&text, "%.17g", tc_some_real(strtod(now, NULL)));
  else if (type->kind == TC_ENUM && type->member_count)
    tc_print(&text, "%s", tc_name_at(&tc_members_of(type)[tc_below(type->member_count)].name));
  else if (type->kind != TC_BOOL && tc_one_in(2))
    print_compared_integer(&text, type, word);
  else
    print_integer(&text, type, word);
  return (struct tc_input){(const uint8_t *)digits, text.length};
}

static bool is_about_chosen(const struct tc_detail *detail) {
  return detail->kind == TC_AMENDMENT && detail->history == chosen.detail.history &&
         tc_is_same_name(detail->parameter, chosen.detail.parameter);
}

void tc_amend_launch(struct tc_launch *launch) {
  for (size_t i = launch->count, kept = 0; i-- > 0;)
    if (launch->details[i].kind == TC_AMENDMENT &&
        (is_about_chosen(&launch->details[i]) || ++kept >= MOST_AMENDMENTS))
      tc_remove_detail(launch, i);
  struct tc_detail amendment = chosen.detail;
  do
    amendment.value = chosen.type->kind == TC_POINTER
                          ? tc_vary_bytes(launch->executable, amendment.value)
                          : some_number();
  while (tc_one_in(3));
  tc_insert_detail(launch, launch->count, amendment);
}
