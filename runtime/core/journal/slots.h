/* What the journal's files share: the cache that barriers read, and the room for lines. */
#ifndef TWINCALL_JOURNAL_SLOTS_H
#define TWINCALL_JOURNAL_SLOTS_H

#include "journal.h"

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

static inline bool tc_is_local_line(const struct tc_journal *journal, uintptr_t number) {
  uintptr_t stack_pointer;
  __asm__("mov %%rsp, %0" : "=r"(stack_pointer));
  return (number >= stack_pointer / TC_LINE) & (number < journal->stack_top / TC_LINE);
}

static inline bool tc_journal_has_room(const struct tc_journal *journal) {
  size_t count = journal->lines.count;
  return LIKELY(count < journal->line_limit) &&
         LIKELY((count + 1) * sizeof(struct tc_line) <= journal->lines.mapped);
}

#endif
