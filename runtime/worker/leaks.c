/* Counts the blocks that each side holds and that neither its variables nor its caller can reach.
 */
#include "compare/pairs.h"
#include "worker.h"

enum { WORD = sizeof(uintptr_t) };

static struct tc_table reached;
static struct tc_vector queue;

void tc_add_root(enum tc_side side, uintptr_t address) {
  *(uintptr_t *)tc_walk_push(&tc_worker.walk, &tc_worker.sides[side].roots, WORD) = address;
}

static bool is_held(const struct tc_block *block) {
  return block->use[TC_OLD].state == TC_BLOCK_HELD;
}

static void reach(uintptr_t address) {
  const struct tc_block *block = tc_block_around(address & TC_ADDRESS_BITS);
  if (!block || !is_held(block) || tc_table_get(&reached, (uintptr_t)block))
    return;
  tc_walk_put(&tc_worker.walk, &reached, (uintptr_t)block, 1);
  *(const struct tc_block **)tc_walk_push(&tc_worker.walk, &queue, sizeof(void *)) = block;
}

static void reach_from(uintptr_t start, size_t size, size_t step) {
  for (size_t at = 0; at + WORD <= size; at += step) {
    uintptr_t word;
    tc_copy(&word, (void *)(start + at), WORD);
    reach(word);
  }
}

/* Only lines that were written can hold a pointer, which matters for a huge block. */
static void reach_from_block(const struct tc_block *block, size_t step) {
  uintptr_t start = (uintptr_t)block->address;
  uintptr_t end = start + block->use[TC_OLD].size;
  const struct tc_journal *journal = &tc_worker.thread->journal;
  if ((end - start) / TC_LINE <= journal->lines.count) {
    reach_from(start, end - start, step);
    return;
  }
  for (size_t i = 0; i < journal->lines.count; i++) {
    uintptr_t line = tc_journal_lines(journal)[i].address;
    if (line + TC_LINE > start && line < end)
      reach_from(tc_max(line, start), tc_min(line + TC_LINE + WORD - 1, end) - tc_max(line, start),
                 step);
  }
}

static const struct tc_block *count_lost(size_t step, size_t lost[TC_SIDES]) {
  const struct tc_thread *thread = tc_worker.thread;
  tc_table_clear(&reached);
  queue.count = 0;
  for (int side = 0; side < TC_SIDES; side++)
    for (size_t i = 0; i < tc_worker.sides[side].roots.count; i++)
      reach(((uintptr_t *)tc_worker.sides[side].roots.items)[i]);
  for (size_t i = 0; i < thread->journal.lines.count; i++) {
    uintptr_t line = tc_journal_lines(&thread->journal)[i].address;
    if (line - (uintptr_t)thread->heap.spare > thread->heap.spare_used)
      reach_from(line, TC_LINE, step);
  }
  for (size_t i = 0; i < queue.count; i++)
    reach_from_block(((const struct tc_block **)queue.items)[i], step);

  const struct tc_block *last = NULL;
  lost[TC_OLD] = lost[TC_NEW] = 0;
  for (size_t i = 0; i < thread->heap.blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(&thread->heap)[i];
    if (is_held(block) && !tc_table_get(&reached, (uintptr_t)block)) {
      lost[block->side]++;
      last = block->side == TC_NEW ? block : last;
    }
  }
  return last;
}

void tc_compare_leaks(void) {
  size_t lost[TC_SIDES];
  const struct tc_block *example = count_lost(WORD, lost);
  if (example)
    example = count_lost(1, lost); /* packed structs hold pointers anywhere */
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  size_t newly[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    newly[side] = lost[side] - tc_min(lost[side], tc_worker.sides[side].lost_blocks);
    tc_worker.sides[side].lost_blocks = lost[side];
  }
  if (!example || newly[TC_NEW] <= newly[TC_OLD] || lost[TC_NEW] <= lost[TC_OLD])
    return;
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print(&text, newly[side] ? "loses %zu block%s" : "loses nothing", newly[side],
             newly[side] == 1 ? "" : "s");
  }
  tc_walk_note(&tc_worker.walk, (struct tc_difference){.kind = TC_KIND_LEAK,
                                                       .path = "heap",
                                                       .value = {buffer[TC_OLD], buffer[TC_NEW]},
                                                       .site[TC_NEW] = example->use[TC_OLD].site});
}
