#include "journal_inline.h"

enum { LINES_WORTH_KEEPING = 1 << 18 };

static uint64_t unequal_bytes(const void *a, const void *b) {
  uint64_t equal = 0;
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++)
    equal |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(tc_vector_of(a, i), tc_vector_of(b, i)))
             << (16 * i);
  return ~equal;
}

static uint64_t marked_bytes(const struct tc_line *line) {
  uint64_t marked = 0;
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++)
    marked |= (uint64_t)_mm_movemask_epi8(tc_vector_of(line->marks, i)) << (16 * i);
  return marked;
}

uint64_t tc_line_written(const struct tc_line *line) {
  return marked_bytes(line);
}

uint64_t tc_line_differing(const struct tc_line *line) {
  return unequal_bytes((void *)line->address, line->live) &
         (marked_bytes(line) | line->live_written);
}

typedef uint64_t any_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t any_u32 __attribute__((aligned(1), may_alias));

/* Up to a line, as overlapping moves of one width. */
static inline void copy_run(uint8_t *to, const uint8_t *from, size_t size) {
  if (size >= sizeof(uint64_t)) {
    for (size_t at = 0; at + sizeof(uint64_t) < size; at += sizeof(uint64_t)) {
      *(any_u64 *)(to + at) = *(const any_u64 *)(from + at);
      __asm__("" : "+r"(at));
    }
    *(any_u64 *)(to + size - 8) = *(const any_u64 *)(from + size - 8);
  } else if (size >= sizeof(uint32_t)) {
    *(any_u32 *)to = *(const any_u32 *)from;
    *(any_u32 *)(to + size - 4) = *(const any_u32 *)(from + size - 4);
  } else {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

__attribute__((always_inline)) static inline void copy_bytes(uint8_t *memory, const uint8_t *values,
                                                             uint64_t written) {
  if (written == UINT64_MAX) {
    tc_copy_line(memory, values);
    return;
  }
  do {
    unsigned start = __builtin_ctzll(written);
    uint64_t past_run = written + (written & -written);
    unsigned end = past_run ? (unsigned)__builtin_ctzll(past_run) : TC_LINE;
    copy_run(memory + start, values + start, end - start);
    written &= past_run;
  } while (written);
}

__attribute__((always_inline)) static inline void
put_back(const struct tc_line *line, const uint8_t *values, uint64_t written) {
  if (unequal_bytes((void *)line->address, values) & written)
    copy_bytes((uint8_t *)line->address, values, written);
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
  uint8_t *marks = fits ? tc_journal_append(journal, number) : NULL;
  if (marks)
    tc_clear_line(marks);
  return marks;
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
    if (part == TC_LINE)
      tc_mark_bytes(marks, 0, TC_LINE, true);
    else
      tc_mark_bytes(marks, address % TC_LINE, part, false);
    address += part;
    size -= part;
  }
  return true;
}

void tc_journal_let_pass(struct tc_journal *journal, uintptr_t address) {
  if (address >= TC_LINE)
    tc_journal_occupy(journal, address / TC_LINE, journal->discarded_marks);
}

static inline bool is_zero(__m128i bytes) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) == UINT16_MAX;
}

static inline void set_line_aside(struct tc_line *line) {
  uint8_t *memory = (uint8_t *)line->address;
  __m128i changed = _mm_setzero_si128();
  uint64_t written = 0;
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++) {
    __m128i marks = tc_vector_of(line->marks, i);
    __m128i now = tc_vector_of(memory, i);
    written |= (uint64_t)_mm_movemask_epi8(marks) << (16 * i);
    _mm_store_si128((__m128i *)line->live + i, now);
    changed |= (now ^ tc_vector_of(line->before, i)) & marks;
  }
  line->live_written = written;
  tc_clear_line(line->marks);
  if (!is_zero(changed))
    copy_bytes(memory, line->before, written);
}

void tc_journal_set_aside(struct tc_journal *journal) {
  struct tc_line *line = tc_journal_lines(journal);
  for (struct tc_line *end = line + journal->lines.count; line < end; line++)
    set_line_aside(line);
  journal->is_replaying = true;
}

static inline bool is_as_live_run_left(const struct tc_line *line) {
  __m128i differing = _mm_setzero_si128();
#pragma GCC unroll 4
  for (int i = 0; i < TC_VECTORS; i++)
    differing |= tc_vector_of((void *)line->address, i) ^ tc_vector_of(line->live, i);
  return is_zero(differing);
}

enum tc_agreement tc_journal_compare(const struct tc_journal *journal) {
  uint64_t replay_only = 0;
  const struct tc_line *line = tc_journal_lines(journal);
  for (const struct tc_line *end = line + journal->lines.count; line < end; line++) {
    if (UNLIKELY(!is_as_live_run_left(line)) && tc_line_differing(line))
      return TC_OTHER_VALUES;
    replay_only |= marked_bytes(line) & ~line->live_written;
  }
  return replay_only ? TC_SAME_VALUES : TC_SAME_WRITES;
}

void tc_journal_rewind(struct tc_journal *journal) {
  struct tc_line *line = tc_journal_lines(journal);
  for (struct tc_line *end = line + journal->lines.count; line < end; line++) {
    put_back(line, line->before, marked_bytes(line));
    tc_clear_line(line->marks);
  }
}

void tc_journal_restore_live(struct tc_journal *journal) {
  const struct tc_line *line = tc_journal_lines(journal);
  for (const struct tc_line *end = line + journal->lines.count; line < end; line++)
    put_back(line, line->live, marked_bytes(line) | line->live_written);
}

void tc_journal_watch(struct tc_journal *journal, uintptr_t address) {
  journal->watched = address;
  struct tc_slot *slot = tc_slot_of(journal, address / TC_LINE);
  if (address && slot->line)
    evict(journal, slot); /* without memory, a report goes without the line that wrote */
}

void tc_journal_reset(struct tc_journal *journal) {
  struct tc_slot *slots = journal->slots;
  for (size_t i = journal->used_count; i-- > 0;)
    slots[journal->used_slots[i]] = (struct tc_slot){0};
  size_t lines = journal->lines.count;
  journal->used_count = journal->lines.count = 0;
  journal->is_replaying = false;
  if (UNLIKELY(lines > LINES_WORTH_KEEPING))
    tc_journal_free(journal);
  else if (UNLIKELY(journal->evicted.count))
    tc_table_clear(&journal->evicted);
}

void tc_journal_free(struct tc_journal *journal) {
  tc_vector_free(&journal->lines);
  tc_table_free(&journal->evicted);
}
