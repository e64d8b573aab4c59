/* Runs random calls against the journal and against plain copies of memory. */
#include "check.h"
#include "core/journal/journal.h"

#include <sys/mman.h>

/* Three lines compete for each slot. */
enum { LINES = 3 * TC_SLOTS, BYTES = LINES * TC_LINE, PAGE = 4096, ROUNDS = 60 };

static _Alignas(PAGE) uint8_t memory[BYTES];
static struct tc_slot slots[TC_SLOTS];
static struct tc_journal journal = {.slots = slots, .line_limit = LINES};

/* One run of one side, as plain copies see it. */
struct run {
  uint8_t values[BYTES];
  bool written[BYTES];
};
static uint8_t before[BYTES];
static struct run live, replay;

static void announce_slowly(uintptr_t address, size_t size) {
  CHECK(tc_journal_announce(&journal, address, size));
}

/* The barrier as abi.h gives it. Returns whether it took the fast path. */
static bool announce(const void *place, size_t size) {
  uintptr_t address = (uintptr_t)place;
  const struct tc_slot *slot = &slots[address / TC_LINE % TC_SLOTS];
  bool is_fast = size <= TC_LINE && slot->line == (address + size - 1) / TC_LINE;
  if (is_fast)
    memset((void *)(address + slot->to_marks), 0xff, size);
  else if (journal.watched)
    announce_slowly(address, size);
  else
    tc_line_loops.announce(address, size, &journal, announce_slowly);
  return is_fast;
}

static void start_run(struct run *run) {
  memcpy(run->values, before, BYTES);
  memset(run->written, 0, BYTES);
}

static void store(struct run *run, size_t at, const uint8_t *values, size_t size) {
  announce(memory + at, size);
  memcpy(memory + at, values, size);
  memcpy(run->values + at, values, size);
  memset(run->written + at, true, size);
}

/* Few values, so that many stores write what is already there. */
static void store_at_random(struct run *run, size_t count, size_t span) {
  uint8_t values[5 * TC_LINE];
  while (count-- > 0) {
    size_t size = 1 + random_below(random_below(8) ? TC_LINE / 4 : sizeof values);
    for (size_t i = 0; i < size; i++)
      values[i] = random_below(3);
    store(run, random_below(span - size + 1), values, size);
  }
}

/* Makes the live run's stores again, in another order and in other pieces. */
static void repeat_live_stores(void) {
  for (size_t at = BYTES; at-- > 0;)
    if (live.written[at])
      store(&replay, at, &live.values[at], 1);
}

/* Another thread may write, unannounced, any byte that neither side does. */
static void disturb_neighbours(size_t span) {
  for (size_t count = span / 16; count > 0; count--) {
    size_t at = random_below(span);
    if (!live.written[at] && !replay.written[at])
      before[at] = live.values[at] = replay.values[at] = ++memory[at];
  }
}

static enum tc_agreement expected_agreement(void) {
  if (memcmp(live.values, replay.values, BYTES) != 0)
    return TC_OTHER_VALUES;
  for (size_t at = 0; at < BYTES; at++)
    if (replay.written[at] && !live.written[at])
      return TC_SAME_VALUES;
  return TC_SAME_WRITES;
}

static void check_lines(void) {
  size_t found = 0;
  for (size_t start = 0; start < BYTES; start += TC_LINE) {
    uint64_t by_live = 0, by_replay = 0, differing = 0;
    for (size_t i = 0; i < TC_LINE; i++) {
      by_live |= (uint64_t)live.written[start + i] << i;
      by_replay |= (uint64_t)replay.written[start + i] << i;
      differing |= (uint64_t)(live.values[start + i] != replay.values[start + i]) << i;
    }
    const struct tc_line *line = tc_journal_find(&journal, (uintptr_t)memory + start + 7);
    CHECK(line || !(by_live | by_replay));
    if (!line)
      continue;
    found++;
    CHECK(line->address == (uintptr_t)memory + start);
    CHECK(line->live_written == by_live);
    CHECK(tc_line_written(line) == by_replay);
    CHECK(tc_line_differing(line) == differing);
  }
  CHECK(found == journal.lines.count);
}

static void replay_at_random(enum tc_agreement aim, size_t stores, size_t span) {
  start_run(&replay);
  if (aim == TC_OTHER_VALUES)
    store_at_random(&replay, stores, span);
  else
    repeat_live_stores();
  if (aim == TC_SAME_VALUES)
    store(&replay, 1, live.values + 1, span - 1);
  CHECK(tc_journal_compare(&journal) == expected_agreement());
  check_lines();
}

static void test_random_call(size_t stores, size_t span) {
  memcpy(before, memory, BYTES);
  start_run(&live);
  store_at_random(&live, stores, span);
  tc_journal_set_aside(&journal);
  CHECK(memcmp(memory, before, BYTES) == 0);
  for (int rewinds = (int)random_below(3); rewinds > 0; rewinds--) {
    replay_at_random(random_below(3), stores, span);
    tc_journal_rewind(&journal);
    CHECK(memcmp(memory, before, BYTES) == 0);
  }
  replay_at_random(random_below(3), stores, span);
  disturb_neighbours(span);
  CHECK(tc_journal_compare(&journal) == expected_agreement());
  tc_journal_restore_live(&journal);
  CHECK(memcmp(memory, live.values, BYTES) == 0);
  tc_journal_reset(&journal);
}

static void test_neighbours_survive_undoing(void) {
  memset(memory, 0, TC_LINE);
  announce(memory + 3, 1);
  memory[2] = memory[3] = memory[4] = 1;
  tc_journal_set_aside(&journal);
  CHECK(memory[2] == 1 && memory[3] == 0 && memory[4] == 1);
  announce(memory + 3, 1);
  memory[2] = memory[3] = memory[4] = 2;
  tc_journal_rewind(&journal);
  CHECK(memory[2] == 2 && memory[3] == 0 && memory[4] == 2);
  tc_journal_reset(&journal);
}

static void test_line_is_saved_once(void) {
  CHECK(!announce(memory, 8));
  CHECK(announce(memory + 8, 8));
  CHECK(!announce(memory + TC_LINE - 1, 2));
  for (int i = 0; i < 100; i++)
    CHECK(!announce(memory + (size_t)(1 - i % 2) * TC_SLOTS * TC_LINE, 1));
  CHECK(journal.lines.count == 3);
  tc_journal_reset(&journal);
}

static void test_full_journal_still_undoes(void) {
  memcpy(before, memory, BYTES);
  journal.line_limit = 2;
  CHECK(tc_journal_announce(&journal, (uintptr_t)memory, 2 * TC_LINE));
  memset(memory, 0x77, 2 * TC_LINE);
  CHECK(!tc_journal_announce(&journal, (uintptr_t)memory + 2 * TC_LINE, 1));
  CHECK(!tc_journal_announce(&journal, (uintptr_t)memory + TC_SLOTS * TC_LINE, 1));
  CHECK(tc_journal_announce(&journal, (uintptr_t)memory, 1));
  tc_journal_set_aside(&journal);
  CHECK(memcmp(memory, before, BYTES) == 0);
  tc_journal_reset(&journal);
  journal.line_limit = LINES;
}

static void test_read_only_page_is_not_written(void) {
  CHECK(mprotect(memory, PAGE, PROT_READ) == 0);
  announce(memory, TC_LINE);
  tc_journal_set_aside(&journal);
  announce(memory + 1, 4);
  CHECK(tc_journal_compare(&journal) == TC_SAME_WRITES);
  tc_journal_rewind(&journal);
  tc_journal_restore_live(&journal);
  tc_journal_reset(&journal);
  CHECK(mprotect(memory, PAGE, PROT_READ | PROT_WRITE) == 0);
}

static void test_locals_stay_out(void) {
  _Alignas(TC_LINE) uint8_t frame[2 * TC_LINE] = {0};
  journal.stack_top = (uintptr_t)frame + TC_LINE;
  announce(frame, sizeof frame);
  CHECK(!tc_journal_find(&journal, (uintptr_t)frame));
  CHECK(tc_journal_find(&journal, (uintptr_t)frame + TC_LINE));
  CHECK(announce(frame, 1));
  tc_journal_reset(&journal);
  journal.stack_top = 0;
}

static void test_watched_line_never_passes_quickly(void) {
  announce(memory, 1);
  tc_journal_watch(&journal, (uintptr_t)memory + 5);
  CHECK(!announce(memory + 5, 1));
  CHECK(!announce(memory + 5, 1));
  CHECK(journal.lines.count == 1 && tc_line_written(tc_journal_lines(&journal)) == 0x21);
  tc_journal_watch(&journal, 0);
  tc_journal_reset(&journal);
}

static void test_passing_records_nothing(void) {
  tc_journal_let_pass(&journal, (uintptr_t)memory);
  CHECK(announce(memory, 8) && journal.lines.count == 0);
  tc_journal_reset(&journal);
  CHECK(!announce(memory, 8) && journal.lines.count == 1);
  tc_journal_reset(&journal);
}

static void test_all(void) {
  for (int round = 0; round < ROUNDS; round++) {
    test_random_call(1 + random_below(1u << round % 16), round % 3 ? BYTES : PAGE);
    if (round % 4 == 0)
      tc_journal_free(&journal); /* so that it has to grow again, and moves */
  }
  test_neighbours_survive_undoing();
  test_line_is_saved_once();
  test_full_journal_still_undoes();
  test_read_only_page_is_not_written();
  test_locals_stay_out();
  test_watched_line_never_passes_quickly();
  test_passing_records_nothing();
}

int main(void) {
  tc_line_loops = tc_sse2_loops;
  test_all();
  tc_choose_line_loops();
  if (tc_line_loops.announce != tc_sse2_loops.announce)
    test_all();
}
