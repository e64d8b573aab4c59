/* The blocks of both sides, and which of them can be reached from where. Any word that holds the
 * address of a block is taken for a pointer to it. */
#include "worker.h"

enum { WORD = sizeof(uintptr_t) };

static struct tc_vector notes;
static struct tc_vector queue;
static uint32_t current_mark;
static size_t marking_step;
static bool met_newly_freed;

const struct tc_block *tc_block_around(uintptr_t address) {
  const struct tc_heap *heap = &tc_worker.thread->heap;
  const struct tc_block *blocks = tc_heap_blocks(heap);
  /* They are all spare blocks, which are handed out in ascending order. */
  if (address - (uintptr_t)heap->spare > heap->spare_used)
    return NULL;
  size_t count = tc_count_up_to(blocks, heap->blocks.count, sizeof *blocks, address);
  const struct tc_block *block = count ? &blocks[count - 1] : NULL;
  return block && address - (uintptr_t)block->address <= block->capacity ? block : NULL;
}

struct tc_block_note *tc_note_of(const struct tc_block *block) {
  size_t index = block - tc_heap_blocks(&tc_worker.thread->heap);
  while (notes.count <= index)
    *(struct tc_block_note *)tc_walk_push(&tc_worker.walk, &notes, sizeof(struct tc_block_note)) =
        (struct tc_block_note){0};
  return (struct tc_block_note *)notes.items + index;
}

void tc_forget_blocks(void) {
  notes.count = current_mark = 0;
}

bool tc_is_held(const struct tc_block *block) {
  return block->use[TC_OLD].state == TC_BLOCK_HELD;
}

bool tc_is_freed(uintptr_t address) {
  const struct tc_block *block = tc_block_around(address);
  return block && !tc_is_held(block);
}

bool tc_is_callers(uintptr_t address) {
  const struct tc_block *block = tc_block_around(address);
  return block && tc_note_of(block)->is_callers;
}

size_t tc_claim_blocks(size_t first, enum tc_side side) {
  const struct tc_heap *heap = &tc_worker.thread->heap;
  for (const struct tc_block *block = tc_heap_blocks(heap) + first; first < heap->blocks.count;
       block++, first++)
    tc_note_of(block)->is_callers |= block->side == side;
  return first;
}

void tc_begin_marking(size_t step) {
  current_mark++;
  marking_step = step;
  met_newly_freed = false;
}

static void reach(uintptr_t address) {
  const struct tc_block *block = tc_block_around(address & TC_ADDRESS_BITS);
  struct tc_block_note *note = block ? tc_note_of(block) : NULL;
  if (!note || note->mark == current_mark)
    return;
  note->mark = current_mark;
  if (tc_is_held(block))
    *(const struct tc_block **)tc_walk_push(&tc_worker.walk, &queue, sizeof(void *)) = block;
  else
    met_newly_freed |= !note->was_freed;
}

/* A line of variables has red zones in it, so this must not go through memcpy. */
static void reach_from(uintptr_t start, size_t size) {
  typedef uintptr_t __attribute__((aligned(1), may_alias)) any_word;
  for (size_t at = 0; at + WORD <= size; at += marking_step)
    reach(*(const any_word *)(start + at));
}

/* Only lines that were written can hold a pointer, which matters for a huge block. */
static void reach_from_block(const struct tc_block *block) {
  uintptr_t start = (uintptr_t)block->address;
  uintptr_t end = start + block->use[TC_OLD].size;
  const struct tc_journal *journal = &tc_worker.thread->journal;
  if ((end - start) / TC_LINE <= journal->lines.count) {
    reach_from(start, end - start);
    return;
  }
  for (size_t i = 0; i < journal->lines.count; i++) {
    uintptr_t line = tc_journal_lines(journal)[i].address;
    if (line + TC_LINE > start && line < end)
      reach_from(tc_max(line, start), tc_min(line + TC_LINE + WORD - 1, end) - tc_max(line, start));
  }
}

static void drain(void) {
  while (queue.count > 0)
    reach_from_block(((const struct tc_block **)queue.items)[--queue.count]);
}

void tc_mark_from(uintptr_t address) {
  reach(address);
  drain();
}

void tc_mark_from_variables(void) {
  const struct tc_thread *thread = tc_worker.thread;
  for (size_t i = 0; i < thread->journal.lines.count; i++) {
    uintptr_t line = tc_journal_lines(&thread->journal)[i].address;
    if (line - (uintptr_t)thread->heap.spare > thread->heap.spare_used)
      reach_from(line, TC_LINE);
  }
  drain();
}

void tc_mark_alone(uintptr_t address) {
  reach(address);
  queue.count = 0;
}

bool tc_is_marked(const struct tc_block *block) {
  return block && tc_note_of(block)->mark == current_mark;
}

bool tc_met_newly_freed(void) {
  return met_newly_freed;
}
