/* The blocks of both sides, and which of them can be reached from where. Any word that holds the
 * address of a block is taken for a pointer to it. */
#include "libraries/libraries.h"

enum { WORD = sizeof(uintptr_t), GRANULE = 64, GRANULES = 1 << 14 };

static uint32_t block_in_granule[GRANULES];
static size_t indexed;
static struct tc_vector variable_lines; /* indices into the journal */
static size_t sorted_lines;

static struct tc_vector notes;
static struct tc_vector queue;
static uint32_t current_mark;
static size_t marking_step;
static bool met_newly_freed;

/* A granule has at most one block, thanks to the red zones. Stale entries from earlier inputs need
 * no clearing: they fail the range check in tc_block_around. */
static void index_new_blocks(const struct tc_heap *heap) {
  for (; indexed < heap->blocks.count; indexed++) {
    const struct tc_block *block = &tc_heap_blocks(heap)[indexed];
    size_t start = block->address - heap->spare;
    for (size_t at = start / GRANULE;
         at < tc_min((start + block->capacity) / GRANULE + 1, GRANULES); at++)
      block_in_granule[at] = indexed;
  }
}

/* In a worker every block comes from the heap's `spare` region, in ascending order of address. */
const struct tc_block *tc_block_around(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_heap *heap = &sides->thread->heap;
  const struct tc_block *blocks = tc_heap_blocks(heap);
  size_t offset = address - (uintptr_t)heap->spare;
  if (offset > heap->spare_used)
    return NULL;
  if (UNLIKELY(indexed < heap->blocks.count))
    index_new_blocks(heap);
  size_t index = offset / GRANULE < GRANULES
                     ? block_in_granule[offset / GRANULE]
                     : tc_count_up_to(blocks, heap->blocks.count, sizeof *blocks, address) - 1;
  return index < heap->blocks.count &&
                 address - (uintptr_t)blocks[index].address <= blocks[index].capacity
             ? &blocks[index]
             : NULL;
}

const struct tc_line *tc_line_of_variables(const struct tc_sides *sides, size_t index) {
  const struct tc_thread *thread = sides->thread;
  const struct tc_line *lines = tc_journal_lines(&thread->journal);
  for (; sorted_lines < thread->journal.lines.count; sorted_lines++)
    if (lines[sorted_lines].address - (uintptr_t)thread->heap.spare > thread->heap.spare_used)
      *(size_t *)tc_push(&variable_lines, sizeof(size_t)) = sorted_lines;
  return index < variable_lines.count ? &lines[((size_t *)variable_lines.items)[index]] : NULL;
}

struct tc_block_note *tc_note_of(const struct tc_sides *sides, const struct tc_block *block) {
  size_t index = block - tc_heap_blocks(&sides->thread->heap);
  while (notes.count <= index)
    *(struct tc_block_note *)tc_push(&notes, sizeof(struct tc_block_note)) =
        (struct tc_block_note){0};
  return (struct tc_block_note *)notes.items + index;
}

void tc_forget_blocks(void) {
  notes.count = indexed = variable_lines.count = sorted_lines = current_mark = 0;
}

void tc_free_block_notes(void) {
  tc_vector_free(&notes);
  tc_vector_free(&queue);
  tc_vector_free(&variable_lines);
}

bool tc_is_held(const struct tc_block *block) {
  return block->use[TC_OLD].state == TC_BLOCK_HELD;
}

bool tc_is_freed(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  return block && !tc_is_held(block);
}

bool tc_is_callers(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  return block && tc_note_of(sides, block)->is_callers;
}

size_t tc_claim_blocks(const struct tc_sides *sides, size_t first, enum tc_side side) {
  const struct tc_heap *heap = &sides->thread->heap;
  for (const struct tc_block *block = tc_heap_blocks(heap) + first; first < heap->blocks.count;
       block++, first++)
    tc_note_of(sides, block)->is_callers |= block->side == side;
  return first;
}

bool tc_is_new_block(const struct tc_sides *sides, const struct tc_block *block) {
  return block && (size_t)(block - tc_heap_blocks(&sides->thread->heap)) >= sides->first_new_block;
}

void tc_add_root(struct tc_sides *sides, enum tc_side side, uintptr_t address) {
  if (tc_block_around(sides, address))
    *(uintptr_t *)tc_push(&sides->state[side].roots, sizeof address) = address;
}

void tc_begin_marking(size_t step) {
  current_mark++;
  marking_step = step;
  met_newly_freed = false;
}

static void reach(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address & TC_ADDRESS_BITS);
  struct tc_block_note *note = block ? tc_note_of(sides, block) : NULL;
  if (!note || note->mark == current_mark)
    return;
  note->mark = current_mark;
  if (tc_is_held(block))
    *(const struct tc_block **)tc_push(&queue, sizeof(void *)) = block;
  else
    met_newly_freed |= !note->was_freed;
}

/* Avoids memcpy, since ASan would object to the red zones between variables. */
static void reach_from(const struct tc_sides *sides, uintptr_t start, size_t size) {
  const uintptr_t heap_start = (uintptr_t)sides->thread->heap.spare;
  const size_t heap_size = sides->thread->heap.spare_used;
  const size_t step = marking_step;
  for (size_t at = 0; at + WORD <= size; at += step) {
    const uintptr_t address = *(const tc_any_word *)(start + at) & TC_ADDRESS_BITS;
    if (UNLIKELY(address - heap_start <= heap_size))
      reach(sides, address);
  }
}

/* Only lines that were written can hold a pointer, which matters for a huge block. */
static void reach_from_block(const struct tc_sides *sides, const struct tc_block *block) {
  uintptr_t start = (uintptr_t)block->address;
  uintptr_t end = start + block->use[TC_OLD].size;
  const struct tc_journal *journal = &sides->thread->journal;
  if ((end - start) / TC_LINE <= journal->lines.count) {
    reach_from(sides, start, end - start);
    return;
  }
  for (size_t i = 0; i < journal->lines.count; i++) {
    uintptr_t line = tc_journal_lines(journal)[i].address;
    if (line + TC_LINE > start && line < end)
      reach_from(sides, tc_max(line, start),
                 tc_min(line + TC_LINE + WORD - 1, end) - tc_max(line, start));
  }
}

static void drain(const struct tc_sides *sides) {
  while (queue.count > 0)
    reach_from_block(sides, ((const struct tc_block **)queue.items)[--queue.count]);
}

void tc_mark_from(const struct tc_sides *sides, uintptr_t address) {
  reach(sides, address);
  drain(sides);
}

void tc_mark_from_variables(const struct tc_sides *sides) {
  for (size_t i = 0; tc_line_of_variables(sides, i); i++)
    reach_from(sides, tc_line_of_variables(sides, i)->address, TC_LINE);
  for (int side = 0; side < TC_SIDES; side++)
    for (int part = 0; part < TC_LIBRARY_PARTS; part++)
      reach_from(sides, tc_library_part(side, part).start, tc_library_part(side, part).size);
  drain(sides);
}

void tc_mark_alone(const struct tc_sides *sides, uintptr_t address) {
  reach(sides, address);
  queue.count = 0;
}

bool tc_is_marked(const struct tc_sides *sides, const struct tc_block *block) {
  return block && tc_note_of(sides, block)->mark == current_mark;
}

bool tc_met_newly_freed(void) {
  return met_newly_freed;
}
