/* The journal's commonest path, for the store hook to take without a call. */
#ifndef TWINCALL_JOURNAL_INLINE_H
#define TWINCALL_JOURNAL_INLINE_H

#include "journal.h"

#include <emmintrin.h>

enum { TC_VECTORS = TC_LINE / sizeof(__m128i) };

/* Whole lines move through vector registers: a sanitizer would intercept memcpy, and object to the
 * red zones that share a line with the program's data. */
static inline __m128i tc_vector_of(const void *line, int vector) {
  return _mm_load_si128((const __m128i *)line + vector);
}

static inline void tc_copy_line(void *to, const void *from) {
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++)
    _mm_store_si128((__m128i *)to + i, tc_vector_of(from, i));
}

static inline void tc_clear_line(void *line) {
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++)
    _mm_store_si128((__m128i *)line + i, _mm_setzero_si128());
}

/* It has no branch, because the sizes of a program's writes are hard to predict. */
static inline void tc_mark_bytes(uint8_t *marks, size_t offset, size_t size, bool are_the_first) {
  static const int64_t step[2 * TC_LINE / sizeof(int64_t)] = {-1, -1, -1, -1, -1, -1, -1, -1};
  const __m128i *below_start = (const __m128i *)((const char *)step + TC_LINE - offset);
  const __m128i *below_end = (const __m128i *)((const char *)below_start - size);
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++) {
    __m128i range = _mm_loadu_si128(below_start + i) ^ _mm_loadu_si128(below_end + i);
    if (!are_the_first)
      range |= tc_vector_of(marks, i);
    _mm_store_si128((__m128i *)marks + i, range);
  }
}

static inline struct tc_slot *tc_slot_of(const struct tc_journal *journal, uintptr_t number) {
  return &journal->slots[number % TC_SLOTS];
}

static inline void tc_journal_occupy(struct tc_journal *journal, uintptr_t number,
                                     const uint8_t *marks) {
  struct tc_slot *slot = tc_slot_of(journal, number);
  if (!slot->line)
    journal->used_slots[journal->used_count++] = number % TC_SLOTS;
  *slot = (struct tc_slot){number, (uintptr_t)marks - number * TC_LINE};
}

static inline bool tc_journal_has_room(const struct tc_journal *journal) {
  size_t count = journal->lines.count;
  return count < journal->line_limit &&
         (count + 1) * sizeof(struct tc_line) <= journal->lines.mapped;
}

/* Returns its marks, which the caller sets. Reading the line may fault, which leaves the journal as
 * it was. */
static inline uint8_t *tc_journal_append(struct tc_journal *journal, uintptr_t number) {
  size_t count = journal->lines.count;
  struct tc_line *line = &tc_journal_lines(journal)[count];
  line->address = number * TC_LINE;
  line->live_written = 0;
  tc_copy_line(line->before, (void *)(number * TC_LINE));
  if (journal->is_replaying)
    tc_copy_line(line->live, line->before);
  __asm__ volatile("" ::: "memory");
  journal->lines.count = count + 1;
  return line->marks;
}

static inline bool tc_is_local_line(const struct tc_journal *journal, uintptr_t number) {
  uintptr_t stack_pointer;
  __asm__("mov %%rsp, %0" : "=r"(stack_pointer));
  return number >= stack_pointer / TC_LINE && number < journal->stack_top / TC_LINE;
}

/* For a write inside one line that is cached or met for the first time, while nothing is watched.
 * On false it has done nothing. */
__attribute__((always_inline)) static inline bool
tc_journal_announce_quickly(struct tc_journal *journal, uintptr_t address, size_t size) {
  uintptr_t number = address / TC_LINE;
  struct tc_slot *slot = tc_slot_of(journal, number);
  if (size > TC_LINE - address % TC_LINE || number == 0 || size == 0)
    return false;
  if (slot->line == number) {
    tc_mark_bytes((uint8_t *)(number * TC_LINE + slot->to_marks), address % TC_LINE, size, false);
    return true;
  }
  if (slot->line || tc_is_local_line(journal, number) || !tc_journal_has_room(journal))
    return false;
  uint8_t *marks = tc_journal_append(journal, number);
  tc_mark_bytes(marks, address % TC_LINE, size, true);
  journal->used_slots[journal->used_count++] = number % TC_SLOTS;
  *slot = (struct tc_slot){number, (uintptr_t)marks - number * TC_LINE};
  return true;
}

#endif
