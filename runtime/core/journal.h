/* Snapshot and restore by write journal. It guarantees:
 *
 * 1. Its cost in time and memory follows the 64-byte lines that a call writes, never the size of
 *    the state, and never the number of stores: a line is saved once.
 * 2. It stores only to bytes that were announced and whose value has to change. Neighbours in the
 *    same word may belong to another thread, and a write that faulted left a read-only page.
 * 3. Locals of the running side are dead when it ends, and stay out.
 *
 * A call goes: live run, set_aside, then any number of replays with rewind between them, and
 * restore_live. */
#ifndef TWINCALL_JOURNAL_H
#define TWINCALL_JOURNAL_H

#include "abi.h"
#include "support/memory.h"

struct tc_line {
  _Alignas(16) uint8_t marks[TC_LINE]; /* 0xff where the running side has written */
  uint8_t before[TC_LINE];
  uint8_t live[TC_LINE]; /* what the live run left */
  uintptr_t address;
  uint64_t live_written; /* a bit for each byte */
};

struct tc_journal {
  struct tc_slot *slots;   /* the cache that barriers read */
  struct tc_vector lines;  /* of struct tc_line */
  struct tc_table evicted; /* line number to its index plus one, once it has lost its slot */
  size_t line_limit;
  bool is_replaying;
  uintptr_t stack_top; /* the running side's locals lie below; a multiple of TC_LINE */
  uintptr_t watched;   /* an address whose line is never cached, so that all its writes are seen */
  size_t used_count;
  uint16_t used_slots[TC_SLOTS];
  _Alignas(16) uint8_t discarded_marks[TC_LINE];
};

static inline struct tc_line *tc_journal_lines(const struct tc_journal *journal) {
  return journal->lines.items;
}

/* False if the journal is full. */
bool tc_journal_announce(struct tc_journal *journal, uintptr_t address, size_t size);

/* Lets barriers pass quickly while nothing is recorded. Reset before the next call. */
void tc_journal_let_pass(struct tc_journal *journal, uintptr_t address);

/* Keeps what the live run wrote, and undoes it. */
void tc_journal_set_aside(struct tc_journal *journal);

enum tc_agreement {
  TC_SAME_WRITES,
  TC_SAME_VALUES, /* but the replay wrote bytes that the live run did not */
  TC_OTHER_VALUES,
};
enum tc_agreement tc_journal_compare(const struct tc_journal *journal);

void tc_journal_rewind(struct tc_journal *journal);
void tc_journal_restore_live(struct tc_journal *journal);
void tc_journal_watch(struct tc_journal *journal, uintptr_t address);
void tc_journal_reset(struct tc_journal *journal);
void tc_journal_free(struct tc_journal *journal);

const struct tc_line *tc_journal_find(const struct tc_journal *journal, uintptr_t address);
uint64_t tc_line_written(const struct tc_line *line);   /* by the latest replay */
uint64_t tc_line_differing(const struct tc_line *line); /* between that and the live run */

#endif
