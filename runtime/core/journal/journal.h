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

enum tc_agreement {
  TC_SAME_WRITES,
  TC_SAME_VALUES, /* but the replay wrote bytes that the live run did not */
  TC_OTHER_VALUES,
};

typedef void tc_announcer(uintptr_t address, size_t size);

/* The work on lines, which loops.h writes once for each set of vector instructions. */
struct tc_line_loops {
  /* Does the common cases, while nothing is watched, and hands the rest of the range to `slowly`.
   */
  void (*announce)(uintptr_t address, size_t size, struct tc_journal *journal,
                   tc_announcer *slowly);
  uint8_t *(*add_line)(struct tc_journal *journal, uintptr_t number);
  void (*mark)(uint8_t *marks, size_t offset, size_t size);
  void (*set_aside)(struct tc_line *lines, size_t count);
  enum tc_agreement (*compare)(const struct tc_line *lines, size_t count);
  void (*rewind)(struct tc_line *lines, size_t count);
  void (*restore_live)(const struct tc_line *lines, size_t count);
  uint64_t (*written)(const struct tc_line *line);
  uint64_t (*differing)(const struct tc_line *line);
};
extern const struct tc_line_loops tc_sse2_loops, tc_avx512_loops;
extern TC_HIDDEN struct tc_line_loops tc_line_loops;
void tc_choose_line_loops(void); /* once, before any journal is used */

/* False if the journal is full. */
bool tc_journal_announce(struct tc_journal *journal, uintptr_t address, size_t size);

/* Lets barriers pass quickly while nothing is recorded. Reset before the next call. */
void tc_journal_let_pass(struct tc_journal *journal, uintptr_t address);

void tc_journal_watch(struct tc_journal *journal, uintptr_t address);
const struct tc_line *tc_journal_find(const struct tc_journal *journal, uintptr_t address);
void tc_journal_shrink(struct tc_journal *journal); /* after a call that outgrew the cache */
void tc_journal_free(struct tc_journal *journal);

/* Keeps what the live run wrote, and undoes it. */
static inline void tc_journal_set_aside(struct tc_journal *journal) {
  journal->is_replaying = true;
  tc_line_loops.set_aside(tc_journal_lines(journal), journal->lines.count);
}

static inline enum tc_agreement tc_journal_compare(const struct tc_journal *journal) {
  return tc_line_loops.compare(tc_journal_lines(journal), journal->lines.count);
}

static inline void tc_journal_rewind(struct tc_journal *journal) {
  tc_line_loops.rewind(tc_journal_lines(journal), journal->lines.count);
}

static inline void tc_journal_restore_live(struct tc_journal *journal) {
  tc_line_loops.restore_live(tc_journal_lines(journal), journal->lines.count);
}

static inline void tc_journal_reset(struct tc_journal *journal) {
  struct tc_slot *slots = journal->slots;
  for (size_t i = journal->used_count; i-- > 0;)
    slots[journal->used_slots[i]] = (struct tc_slot){0};
  if (UNLIKELY(journal->evicted.count))
    tc_journal_shrink(journal);
  journal->used_count = journal->lines.count = 0;
  journal->is_replaying = false;
}

/* By the latest replay. */
static inline uint64_t tc_line_written(const struct tc_line *line) {
  return tc_line_loops.written(line);
}

/* Between that and the live run. */
static inline uint64_t tc_line_differing(const struct tc_line *line) {
  return tc_line_loops.differing(line);
}

#endif
