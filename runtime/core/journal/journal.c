#include "slots.h"

#include <sys/platform/x86.h>

struct tc_line_loops tc_line_loops;

/* Processors before VBMI2 lower their clock for a while after they have used a wide register. */
void tc_choose_line_loops(void) {
  bool is_wide =
      CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512_VBMI2) && CPU_FEATURE_ACTIVE(BMI2);
  tc_line_loops = is_wide ? tc_avx512_loops : tc_sse2_loops;
}

static struct tc_line *line_in(const struct tc_journal *journal, const struct tc_slot *slot) {
  uint8_t *marks = (uint8_t *)(slot->line * TC_LINE + slot->to_marks);
  return slot->line && marks != journal->discarded_marks ? (struct tc_line *)marks : NULL;
}

/* An evicted slot keeps a number that no store has, so that an empty one proves a line to be new.
 */
static bool evict(struct tc_journal *journal, struct tc_slot *slot) {
  const struct tc_line *line = line_in(journal, slot);
  if (line && !tc_table_put(&journal->evicted, slot->line, line - tc_journal_lines(journal) + 1))
    return false;
  slot->line = UINTPTR_MAX;
  slot->to_marks = (uintptr_t)journal->discarded_marks - slot->line * TC_LINE;
  return true;
}

const struct tc_line *tc_journal_find(const struct tc_journal *journal, uintptr_t address) {
  uintptr_t number = address / TC_LINE;
  const struct tc_slot *slot = tc_slot_of(journal, number);
  if (slot->line == number)
    return line_in(journal, slot);
  uint32_t position = slot->line ? tc_table_get(&journal->evicted, number) : 0;
  return position ? &tc_journal_lines(journal)[position - 1] : NULL;
}

__attribute__((noinline)) static bool grow(struct tc_journal *journal) {
  uintptr_t was_at = (uintptr_t)journal->lines.items;
  if (!tc_vector_grow(&journal->lines, (journal->lines.count + 1) * sizeof(struct tc_line)))
    return false;
  for (size_t i = 0; i < journal->used_count; i++) {
    struct tc_slot *slot = &journal->slots[journal->used_slots[i]];
    if (line_in(journal, slot))
      slot->to_marks += (uintptr_t)journal->lines.items - was_at;
  }
  return true;
}

static uint8_t *add_line(struct tc_journal *journal, uintptr_t number) {
  bool fits =
      tc_journal_has_room(journal) || (journal->lines.count < journal->line_limit && grow(journal));
  return fits ? tc_line_loops.add_line(journal, number) : NULL;
}

static inline uint8_t *marks_for(struct tc_journal *journal, uintptr_t number) {
  struct tc_slot *slot = tc_slot_of(journal, number);
  if (slot->line == number && number != 0)
    return (uint8_t *)(number * TC_LINE + slot->to_marks);
  uint32_t position = 0;
  if (UNLIKELY(slot->line)) {
    if (!evict(journal, slot))
      return NULL;
    position = tc_table_get(&journal->evicted, number);
  }
  uint8_t *marks;
  if (position)
    marks = tc_journal_lines(journal)[position - 1].marks;
  else
    marks =
        tc_is_local_line(journal, number) ? journal->discarded_marks : add_line(journal, number);
  if (UNLIKELY(!marks))
    return NULL;
  tc_journal_occupy(journal, number, marks);
  if (UNLIKELY(number == journal->watched / TC_LINE) && !evict(journal, slot))
    return NULL;
  return marks;
}

bool tc_journal_announce(struct tc_journal *journal, uintptr_t address, size_t size) {
  while (size > 0) {
    uint8_t *marks = marks_for(journal, address / TC_LINE);
    if (UNLIKELY(!marks))
      return false;
    size_t part = tc_min(size, TC_LINE - address % TC_LINE);
    tc_line_loops.mark(marks, address % TC_LINE, part);
    address += part;
    size -= part;
  }
  return true;
}

void tc_journal_let_pass(struct tc_journal *journal, uintptr_t address) {
  if (address >= TC_LINE)
    tc_journal_occupy(journal, address / TC_LINE, journal->discarded_marks);
}

void tc_journal_watch(struct tc_journal *journal, uintptr_t address) {
  journal->watched = address;
  struct tc_slot *slot = tc_slot_of(journal, address / TC_LINE);
  if (address && slot->line)
    evict(journal, slot); /* without memory, a report goes without the line that wrote */
}

void tc_journal_shrink(struct tc_journal *journal) {
  enum { LINES_WORTH_KEEPING = 8 * TC_SLOTS };
  if (journal->lines.count > LINES_WORTH_KEEPING)
    tc_journal_free(journal);
  else
    tc_table_clear(&journal->evicted);
}

void tc_journal_free(struct tc_journal *journal) {
  tc_vector_free(&journal->lines);
  tc_table_free(&journal->evicted);
}
