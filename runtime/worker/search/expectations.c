/* Learns from the code's comparisons which value it wanted. `if (c == '{')` on another byte of the
 * text is a *refusal*, and shows what to put there. libFuzzer learns only from wider comparisons,
 * so these hooks record the narrow ones before they call libFuzzer's own. */
#include "search.h"

#include <string.h>

enum { RECENT = 16, SAMPLED = 16, KEYWORD_LENGTH = 24, CASE_BIT = 'a' - 'A' };

void __sanitizer_cov_trace_cmp1(uint8_t one, uint8_t other);
void __sanitizer_cov_trace_cmp4(uint32_t one, uint32_t other);
void __sanitizer_cov_trace_cmp8(uint64_t one, uint64_t other);
void __sanitizer_cov_trace_const_cmp1(uint8_t constant, uint8_t value);
void __sanitizer_cov_trace_const_cmp4(uint32_t constant, uint32_t value);
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases);

struct refusal {
  uint8_t seen;
  uint8_t wanted;
};

static struct refusal refusals[RECENT + SAMPLED];
static size_t count;
static int looked_up; /* the latest wanted byte that came from memory, as from a keyword; or -1 */
static bool is_listening;
static bool is_in_text[UINT8_MAX + 1];

static bool is_byte(uint64_t number) {
  return (uint32_t)(number - INT8_MIN) <= UINT8_MAX - INT8_MIN;
}

__attribute__((noinline)) static void note(uint64_t seen, uint64_t wanted, bool is_looked_up) {
  if (seen == wanted || !is_byte(seen) || !is_byte(wanted) || !is_in_text[(uint8_t)seen])
    return;
  looked_up = is_looked_up ? (uint8_t)wanted : looked_up;
  size_t sample = count < SAMPLED ? count : tc_below(count);
  refusals[count++ % RECENT] = (struct refusal){seen, wanted};
  if (sample < SAMPLED)
    refusals[RECENT + sample] = (struct refusal){seen, wanted};
}

/* A sample of the *rivals* of one number: the values that the code compared it with. */
static struct {
  uint32_t number;
  size_t count;
  uint64_t others[SAMPLED];
} rivalry;

static void note_rival(uint64_t one, uint64_t other) {
  if (((uint32_t)one == rivalry.number) == ((uint32_t)other == rivalry.number))
    return;
  const size_t sample = rivalry.count < SAMPLED ? rivalry.count : tc_below(rivalry.count);
  rivalry.count++;
  if (sample < SAMPLED)
    rivalry.others[sample] = (uint32_t)one == rivalry.number ? other : one;
}

static uint8_t traces_at[1 << 11];

void tc_forget_comparisons(void) {
  tc_fill(traces_at, 0, sizeof traces_at);
}

/* Each comparison is passed to libFuzzer only for its first runs in an input. The later turns of a
 * long loop would cost much, and teach little. */
static bool is_news(const void *place) {
  enum { MOST_TRACES = 64 };
  uint8_t *traces = &traces_at[(uintptr_t)place / 4 % sizeof traces_at];
  if (*traces == MOST_TRACES)
    return false;
  ++*traces;
  return true;
}

/* Each hook must end in a tail call, as libFuzzer tells comparisons apart by their return
 * address. */
#define DEFINE_HOOK(name, type, is_mutual)                                                         \
  __attribute__((noinline)) static void listen_to_##name(type one, type other) {                   \
    note_rival(one, other);                                                                        \
    if (sizeof one < sizeof(uint64_t))                                                             \
      note(other, one, is_mutual);                                                                 \
    if (is_mutual && sizeof one < sizeof(uint64_t))                                                \
      note(one, other, true);                                                                      \
    __sanitizer_cov_trace_##name(one, other);                                                      \
  }                                                                                                \
  void __twincall_trace_##name(type one, type other) {                                             \
    if (UNLIKELY(is_listening))                                                                    \
      listen_to_##name(one, other);                                                                \
    else if (is_news(__builtin_return_address(0)))                                                 \
      __sanitizer_cov_trace_##name(one, other);                                                    \
  }

DEFINE_HOOK(cmp1, uint8_t, true)
DEFINE_HOOK(cmp4, uint32_t, true)
DEFINE_HOOK(cmp8, uint64_t, true)
DEFINE_HOOK(const_cmp1, uint8_t, false)
DEFINE_HOOK(const_cmp4, uint32_t, false)

/* The table starts with the number of cases and their width. */
void __twincall_trace_switch(uint64_t value, uint64_t *cases) {
  if (UNLIKELY(is_listening) && cases[0] > 0) {
    const uint64_t other = cases[2 + tc_below(cases[0])];
    note_rival(value, other);
    note(value, other, false);
  }
  __sanitizer_cov_trace_switch(value, cases);
}

static bool is_letter(uint8_t byte) {
  return (byte | CASE_BIT) >= 'a' && (byte | CASE_BIT) <= 'z';
}

void tc_meet_expectation(struct tc_runner *runner, struct tc_input input, uint8_t *text,
                         size_t size) {
  memset(is_in_text, 0, sizeof is_in_text);
  for (size_t i = 0; i < size; i++)
    is_in_text[text[i]] = is_in_text[is_letter(text[i]) ? text[i] ^ CASE_BIT : text[i]] = true;
  count = 0;
  looked_up = -1;
  is_listening = true;
  tc_execute(runner, input, &(struct tc_trial){.is_observed = true});
  is_listening = false;
  if (count == 0)
    return;
  struct refusal refusal =
      tc_one_in(3)
          ? refusals[RECENT + tc_below(tc_min(count, SAMPLED))]
          : refusals[(count - 1 - tc_below(tc_min(count, tc_one_in(2) ? 3 : RECENT))) % RECENT];
  uint8_t *place = NULL;
  bool takes_last = tc_one_in(2);
  for (size_t i = 0, matches = 0; i < size; i++)
    if ((text[i] == refusal.seen || (is_letter(text[i]) && (text[i] ^ CASE_BIT) == refusal.seen)) &&
        (takes_last || tc_one_in(++matches)))
      place = text + i;
  if (place)
    *place = size == 1 && looked_up >= 0 && !tc_one_in(KEYWORD_LENGTH) ? looked_up : refusal.wanted;
}

void tc_listen_for_rivals(struct tc_runner *runner, struct tc_input input, uint64_t number,
                          enum tc_patience patience) {
  memset(is_in_text, 0, sizeof is_in_text);
  rivalry.number = (uint32_t)number;
  rivalry.count = 0;
  is_listening = true;
  tc_execute(runner, input, &(struct tc_trial){.patience = patience, .is_observed = true});
  is_listening = false;
}

bool tc_some_rival(uint64_t *number) {
  *number = rivalry.count ? rivalry.others[tc_below(tc_min(rivalry.count, SAMPLED))] : *number;
  return rivalry.count > 0;
}
