#include "journal.h"

#include <emmintrin.h>

enum { VECTORS = TC_LINE / sizeof(__m128i), LINES_WORTH_KEEPING = 1 << 18 };

/* Whole lines move through vector registers: a sanitizer would intercept memcpy, and object to the
 * red zones that share a line with the program's data. */
static __m128i load(const void *line, int vector) {
  return _mm_load_si128((const __m128i *)line + vector);
}

static void copy_line(void *to, const void *from) {
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    _mm_store_si128((__m128i *)to + i, load(from, i));
}

static void fill_line(void *to, char byte) {
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    _mm_store_si128((__m128i *)to + i, _mm_set1_epi8(byte));
}

static uint64_t unequal_bytes(const void *a, const void *b) {
  uint64_t equal = 0;
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    equal |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(load(a, i), load(b, i))) << (16 * i);
  return ~equal;
}

static uint64_t marked_bytes(const struct tc_line *line) {
  uint64_t marked = 0;
#pragma GCC unroll 4
  for (int i = 0; i < VECTORS; i++)
    marked |= (uint64_t)_mm_movemask_epi8(load(line->marks, i)) << (16 * i);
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

__attribute__((always_inline)) static inline void
put_back(const struct tc_line *line, const uint8_t *values, uint64_t written) {
  uint8_t *memory = (uint8_t *)line->address;
  if (!(unequal_bytes(memory, values) & written))
    return;
  if (written == UINT64_MAX) {
    copy_line(memory, values);
    return;
  }
  while (written) {
    unsigned start = __builtin_ctzll(written);
    uint64_t past_run = written + (written & -written);
    unsigned end = past_run ? (unsigned)__builtin_ctzll(past_run) : TC_LINE;
    copy_run(memory + start, values + start, end - start);
    written &= past_run;
  }
}

static struct tc_slot *slot_of(const struct tc_journal *journal, uintptr_t number) {
  return &journal->slots[number % TC_SLOTS];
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

static void occupy(struct tc_journal *journal, uintptr_t number, const uint8_t *marks) {
  struct tc_slot *slot = slot_of(journal, number);
  if (!slot->line)
    journal->used_slots[journal->used_count++] = number % TC_SLOTS;
  *slot = (struct tc_slot){number, (uintptr_t)marks - number * TC_LINE};
}

const struct tc_line *tc_journal_find(const struct tc_journal *journal, uintptr_t address) {
  uintptr_t number = address / TC_LINE;
  const struct tc_slot *slot = slot_of(journal, number);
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

static inline bool has_room(const struct tc_journal *journal) {
  size_t count = journal->lines.count;
  return count < journal->line_limit &&
         (count + 1) * sizeof(struct tc_line) <= journal->lines.mapped;
}

/* Reading the line may fault, which leaves the journal as it was. */
static inline uint8_t *append_line(struct tc_journal *journal, uintptr_t number) {
  size_t count = journal->lines.count;
  struct tc_line *line = &tc_journal_lines(journal)[count];
  line->address = number * TC_LINE;
  line->live_written = 0;
  copy_line(line->before, (void *)line->address);
  if (journal->is_replaying)
    copy_line(line->live, line->before);
  fill_line(line->marks, 0);
  __asm__ volatile("" ::: "memory");
  journal->lines.count = count + 1;
  return line->marks;
}

static uint8_t *add_line(struct tc_journal *journal, uintptr_t number) {
  bool fits = has_room(journal) || (journal->lines.count < journal->line_limit && grow(journal));
  return fits ? append_line(journal, number) : NULL;
}

static bool is_local(const struct tc_journal *journal, uintptr_t number) {
  uintptr_t stack_pointer;
  __asm__("mov %%rsp, %0" : "=r"(stack_pointer));
  return number >= stack_pointer / TC_LINE && number < journal->stack_top / TC_LINE;
}

static inline uint8_t *marks_for(struct tc_journal *journal, uintptr_t number) {
  struct tc_slot *slot = slot_of(journal, number);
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
    marks = is_local(journal, number) ? journal->discarded_marks : add_line(journal, number);
  if (UNLIKELY(!marks))
    return NULL;
  occupy(journal, number, marks);
  if (UNLIKELY(number == journal->watched / TC_LINE) && !evict(journal, slot))
    return NULL;
  return marks;
}

static inline void mark(uint8_t *marks, size_t size) {
  static const int64_t ones[TC_LINE / sizeof(int64_t)] = {-1, -1, -1, -1, -1, -1, -1, -1};
  copy_run(marks, (const uint8_t *)ones, size);
}

__attribute__((noinline)) static bool announce_range(struct tc_journal *journal, uintptr_t address,
                                                     size_t size) {
  while (size > 0) {
    uint8_t *marks = marks_for(journal, address / TC_LINE);
    if (UNLIKELY(!marks))
      return false;
    size_t offset = address % TC_LINE;
    size_t part = tc_min(size, TC_LINE - offset);
    if (part == TC_LINE)
      fill_line(marks, -1);
    else
      mark(marks + offset, part);
    address += part;
    size -= part;
  }
  return true;
}

/* Most writes stay inside one line that is either cached or met for the first time. */
bool tc_journal_announce(struct tc_journal *journal, uintptr_t address, size_t size) {
  uintptr_t number = address / TC_LINE;
  const struct tc_slot *slot = slot_of(journal, number);
  if (size - 1 >= TC_LINE - address % TC_LINE || number == 0)
    return announce_range(journal, address, size);
  if (slot->line == number) {
    mark((uint8_t *)(address + slot->to_marks), size);
    return true;
  }
  if (slot->line || journal->watched || is_local(journal, number) || !has_room(journal))
    return announce_range(journal, address, size);
  uint8_t *marks = append_line(journal, number);
  occupy(journal, number, marks);
  mark(marks + address % TC_LINE, size);
  return true;
}

void tc_journal_let_pass(struct tc_journal *journal, uintptr_t address) {
  if (address >= TC_LINE)
    occupy(journal, address / TC_LINE, journal->discarded_marks);
}

void tc_journal_set_aside(struct tc_journal *journal) {
  struct tc_line *line = tc_journal_lines(journal);
  for (struct tc_line *end = line + journal->lines.count; line < end; line++) {
    line->live_written = marked_bytes(line);
    copy_line(line->live, (void *)line->address);
    put_back(line, line->before, line->live_written);
    fill_line(line->marks, 0);
  }
  journal->is_replaying = true;
}

enum tc_agreement tc_journal_compare(const struct tc_journal *journal) {
  uint64_t replay_only = 0;
  const struct tc_line *line = tc_journal_lines(journal);
  for (const struct tc_line *end = line + journal->lines.count; line < end; line++) {
    uint64_t written = marked_bytes(line);
    if (unequal_bytes((void *)line->address, line->live) & (written | line->live_written))
      return TC_OTHER_VALUES;
    replay_only |= written & ~line->live_written;
  }
  return replay_only ? TC_SAME_VALUES : TC_SAME_WRITES;
}

void tc_journal_rewind(struct tc_journal *journal) {
  struct tc_line *line = tc_journal_lines(journal);
  for (struct tc_line *end = line + journal->lines.count; line < end; line++) {
    put_back(line, line->before, marked_bytes(line));
    fill_line(line->marks, 0);
  }
}

void tc_journal_restore_live(struct tc_journal *journal) {
  const struct tc_line *line = tc_journal_lines(journal);
  for (const struct tc_line *end = line + journal->lines.count; line < end; line++)
    put_back(line, line->live, marked_bytes(line) | line->live_written);
}

void tc_journal_watch(struct tc_journal *journal, uintptr_t address) {
  journal->watched = address;
  struct tc_slot *slot = slot_of(journal, address / TC_LINE);
  if (address && slot->line)
    evict(journal, slot); /* without memory, a report goes without the line that wrote */
}

void tc_journal_reset(struct tc_journal *journal) {
  for (size_t i = 0; i < journal->used_count; i++)
    journal->slots[journal->used_slots[i]] = (struct tc_slot){0};
  journal->used_count = 0;
  journal->is_replaying = false;
  if (UNLIKELY(journal->lines.count > LINES_WORTH_KEEPING))
    tc_journal_free(journal);
  journal->lines.count = 0;
  if (UNLIKELY(journal->evicted.count))
    tc_table_clear(&journal->evicted);
}

void tc_journal_free(struct tc_journal *journal) {
  tc_vector_free(&journal->lines);
  tc_table_free(&journal->evicted);
}
