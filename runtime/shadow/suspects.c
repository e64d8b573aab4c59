/* Sorts the bytes that differ into those that need no type to be excused, and suspects. */
#include "view.h"

enum { WORD = sizeof(uintptr_t), WORD_MASK = (1 << WORD) - 1 };

static bool is_ignored(const struct tc_workspace *work, uintptr_t address) {
  const struct tc_range *ranges = work->thread->ignored.items;
  size_t count = tc_count_up_to(ranges, work->thread->ignored.count, sizeof *ranges, address);
  return count > 0 && address - ranges[count - 1].start < ranges[count - 1].size;
}

/* Sorted, and each range stretched over those that began before it and end after it. */
static void prepare_ignored(struct tc_thread *thread) {
  struct tc_range *ranges = thread->ignored.items;
  tc_sort_by_address(ranges, thread->ignored.count, sizeof *ranges);
  for (size_t i = 1; i < thread->ignored.count; i++) {
    uintptr_t end = ranges[i - 1].start + ranges[i - 1].size;
    if (end > ranges[i].start + ranges[i].size)
      ranges[i].size = end - ranges[i].start;
  }
}

/* Those of a word's bytes that outlive the call, in memory that was there before it. */
static uint64_t lasting_bytes(const struct tc_workspace *work, uintptr_t word, uint64_t bytes) {
  const struct tc_listed_block *listed = tc_view_block(work, word);
  if (listed &&
      word - listed->start < tc_max(listed->block->capacity, listed->block->use[TC_NEW].size))
    return 0;
  for (unsigned i = 0; i < WORD; i++)
    if (bytes >> i & 1 && (word + i - work->result.start < work->result.size ||
                           (work->thread->ignored.count && is_ignored(work, word + i))))
      bytes &= ~(1u << i);
  return bytes;
}

static bool leads_to_block(struct tc_workspace *work, uintptr_t word) {
  return work->blocks.count && (tc_view_block(work, tc_view_word(work, TC_OLD, word)) ||
                                tc_view_block(work, tc_view_word(work, TC_NEW, word)));
}

static bool is_stale_on_both_sides(struct tc_workspace *work, uintptr_t word) {
  return tc_view_is_dead_stack(work, tc_view_word(work, TC_OLD, word)) &&
         tc_view_is_dead_stack(work, tc_view_word(work, TC_NEW, word));
}

/* Leaves out the bytes that moved with the old side's fill, which no type could make a finding. */
static uint64_t steady_bytes(struct tc_workspace *work, uintptr_t word, uint64_t bytes) {
  struct tc_sample sample;
  work->world.read(&work->world, TC_OLD, word, WORD, &sample);
  for (unsigned i = 0; i < WORD; i++)
    if (sample.unknown[i] == UINT8_MAX)
      bytes &= ~(1u << i);
  return bytes;
}

static void add_suspect(struct tc_workspace *work, uintptr_t word, uint64_t bytes) {
  if (bytes)
    *(struct tc_suspect *)tc_walk_push(&work->walk, &work->suspects, sizeof(struct tc_suspect)) =
        (struct tc_suspect){.word = word, .bytes = bytes};
}

/* Returns whether the word lies in a block that both sides hold, and so sets them apart. */
static bool sort_word(struct tc_workspace *work, uintptr_t word, uint64_t differing,
                      uint64_t unset) {
  const struct tc_listed_block *listed = tc_view_block(work, word);
  bool in_held_block =
      listed && !listed->block->is_older && tc_holds(listed, TC_OLD) && tc_holds(listed, TC_NEW);
  uint64_t lasting = differing ? lasting_bytes(work, word, differing) : 0;
  if ((!lasting && !in_held_block) || is_stale_on_both_sides(work, word))
    return false;
  if (!lasting)
    return steady_bytes(work, word, differing | (listed->block->is_zeroed ? 0 : unset)) != 0;
  add_suspect(work, word, work->has_earlier_replay ? steady_bytes(work, word, lasting) : lasting);
  return leads_to_block(work, word);
}

/* The same address may be another block on each side, so equal pointers need following too. */
static void add_equal_pointers(struct tc_workspace *work, const struct tc_line *line) {
  uint64_t written = tc_line_written(line) | line->live_written;
  uint64_t differing = tc_line_differing(line);
  for (unsigned at = 0; at < TC_LINE; at += WORD) {
    uint64_t bytes = written >> at & WORD_MASK;
    bytes = bytes && !(differing >> at & WORD_MASK) ? lasting_bytes(work, line->address + at, bytes)
                                                    : 0;
    if (bytes && leads_to_block(work, line->address + at))
      add_suspect(work, line->address + at, bytes);
  }
}

bool tc_collect_suspects(struct tc_workspace *work) {
  struct tc_thread *thread = work->thread;
  const struct tc_line *lines = tc_journal_lines(&thread->journal);
  bool blocks_matter = !tc_heap_agrees(&thread->heap) || thread->relaid ||
                       thread->target->flags & TC_RESULT_RELAID || work->walk.pairs.count > 0;
  prepare_ignored(thread);
  work->suspects.count = 0;
  for (size_t i = 0; i < thread->journal.lines.count; i++) {
    uint64_t differing = tc_line_differing(&lines[i]);
    uint64_t unset = tc_line_written(&lines[i]) & ~lines[i].live_written;
    for (unsigned at = 0; at < TC_LINE && (differing | unset) >> at; at += WORD)
      if ((differing | unset) >> at & WORD_MASK)
        blocks_matter |= sort_word(work, lines[i].address + at, differing >> at & WORD_MASK,
                                   unset >> at & WORD_MASK);
  }
  for (size_t i = 0; blocks_matter && i < thread->journal.lines.count; i++)
    add_equal_pointers(work, &lines[i]);
  tc_sort_by_address(work->suspects.items, work->suspects.count, sizeof(struct tc_suspect));
  return blocks_matter;
}
