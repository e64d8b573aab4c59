/* The journal's loops over lines. sse2.c and avx512.c each define the operations on one line, and
 * then include this file. Whole lines move through vector registers: a sanitizer would intercept
 * memcpy, and object to the red zones that share a line with the program's data. */

/* Reading the line may fault, which leaves the journal as it was. The caller sets the marks. */
LINE_CODE inline uint8_t *append(struct tc_journal *journal, uintptr_t number) {
  size_t count = journal->lines.count;
  struct tc_line *line = &tc_journal_lines(journal)[count];
  bool is_replaying = journal->is_replaying;
  line->address = number * TC_LINE;
  line->live_written = 0;
  copy_line(line->before, (void *)(number * TC_LINE));
  if (UNLIKELY(is_replaying))
    copy_line(line->live, line->before);
  __asm__ volatile("" ::: "memory");
  journal->lines.count = count + 1;
  return line->marks;
}

LINE_CODE uint8_t *add_line(struct tc_journal *journal, uintptr_t number) {
  uint8_t *marks = append(journal, number);
  clear_line(marks);
  return marks;
}

LINE_CODE void mark(uint8_t *marks, size_t offset, size_t size) {
  mark_bytes(marks, offset, size, false);
}

/* For a line that is cached, or met for the first time. On false it has done nothing. */
__attribute__((always_inline)) LINE_CODE inline bool
announce_in_line(struct tc_journal *journal, uintptr_t address, size_t size) {
  uintptr_t number = address / TC_LINE;
  struct tc_slot *slot = tc_slot_of(journal, number);
  if (UNLIKELY(number == 0))
    return false;
  if (slot->line == number) {
    mark_bytes((uint8_t *)(number * TC_LINE + slot->to_marks), address % TC_LINE, size, false);
    return true;
  }
  if (UNLIKELY(slot->line) || UNLIKELY(tc_is_local_line(journal, number)) ||
      UNLIKELY(!tc_journal_has_room(journal)))
    return false;
  uint8_t *marks = append(journal, number);
  mark_bytes(marks, address % TC_LINE, size, true);
  journal->used_slots[journal->used_count++] = number % TC_SLOTS;
  *slot = (struct tc_slot){number, (uintptr_t)marks - number * TC_LINE};
  return true;
}

__attribute__((noinline)) LINE_CODE void
announce_lines(uintptr_t address, size_t size, struct tc_journal *journal, tc_announcer *slowly) {
  for (size_t part; size > 0; address += part, size -= part) {
    part = tc_min(size, TC_LINE - address % TC_LINE);
    if (!announce_in_line(journal, address, part)) {
      slowly(address, size);
      return;
    }
  }
}

LINE_CODE void announce(uintptr_t address, size_t size, struct tc_journal *journal,
                        tc_announcer *slowly) {
  if (size - 1 >= TC_LINE - address % TC_LINE)
    announce_lines(address, size, journal, slowly);
  else if (!announce_in_line(journal, address, size))
    slowly(address, size);
}

LINE_CODE void set_aside(struct tc_line *line, size_t count) {
  for (struct tc_line *end = line + count; line < end; line++)
    set_line_aside(line);
}

LINE_CODE uint64_t written(const struct tc_line *line) {
  return marked_bytes(line);
}

LINE_CODE uint64_t differing(const struct tc_line *line) {
  return unequal_bytes((void *)line->address, line->live) &
         (marked_bytes(line) | line->live_written);
}

LINE_CODE enum tc_agreement compare(const struct tc_line *line, size_t count) {
  uint64_t replay_only = 0;
  for (const struct tc_line *end = line + count; line < end; line++) {
    if (UNLIKELY(!are_equal((void *)line->address, line->live)) && UNLIKELY(differing(line)))
      return TC_OTHER_VALUES;
    replay_only |= marked_bytes(line) & ~line->live_written;
  }
  return replay_only ? TC_SAME_VALUES : TC_SAME_WRITES;
}

LINE_CODE void rewind_lines(struct tc_line *line, size_t count) {
  for (struct tc_line *end = line + count; line < end; line++) {
    put_back((void *)line->address, line->before, marked_bytes(line));
    clear_line(line->marks);
  }
}

LINE_CODE void restore_live(const struct tc_line *line, size_t count) {
  for (const struct tc_line *end = line + count; line < end; line++)
    put_back((void *)line->address, line->live, marked_bytes(line) | line->live_written);
}

#define LINE_LOOPS                                                                                 \
  {announce, add_line, mark, set_aside, compare, rewind_lines, restore_live, written, differing}
