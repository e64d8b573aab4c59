/* A library has no barriers. Its writes to a side's memory are found afterwards, as bytes that no
 * longer hold what they started with. */
#include "core/heap/internal.h"
#include "core/registry.h"
#include "internal.h"

enum { WORD = sizeof(uint64_t) };

typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;

struct variable {
  uint8_t *address;
  uint8_t *initial;
  size_t size;
  enum tc_side side;
};

static struct tc_vector variables;
static struct tc_table handed_blocks;

/* Not memcmp, which ASan reports to the fuzzer. Returns `size` if they are equal from there on. */
static size_t next_difference(const uint8_t *one, const uint8_t *other, size_t from, size_t size) {
  while (from + WORD <= size &&
         *(const any_word *)(one + from) == *(const any_word *)(other + from))
    from += WORD;
  while (from < size && one[from] == other[from])
    from++;
  return from;
}

/* Saves a variable's initial value. The input is already running, so bytes that it has written are
 * taken from the journal. */
static void remember(const struct tc_journal *journal, const struct tc_global *global,
                     enum tc_side side) {
  uint8_t *address = tc_address_of(global, side);
  size_t size = global->side[side].size;
  if (!address || !size || global->side[side].is_constant)
    return;
  uint8_t *initial = tc_keep(size);
  tc_copy(initial, address, size);
  for (size_t at = 0, part; at < size; at += part) {
    size_t in_line = (uintptr_t)(address + at) % TC_LINE;
    const struct tc_line *line = tc_journal_find(journal, (uintptr_t)(address + at));
    part = tc_min(size - at, TC_LINE - in_line);
    if (line)
      tc_copy(initial + at, line->before + in_line, part);
  }
  *(struct variable *)tc_push(&variables, sizeof(struct variable)) =
      (struct variable){address, initial, size, side};
}

void tc_remember_variables(const struct tc_sides *sides) {
  const struct tc_module *module = tc_index()->modules[0];
  for (size_t i = 0; i < module->global_count; i++)
    for (int side = tc_first_side(); side < TC_SIDES; side++)
      remember(&sides->thread->journal, &module->globals[i], side);
}

static void announce(struct tc_journal *journal, const void *start, size_t size) {
  journal->line_limit = SIZE_MAX; /* the memory that a side holds is limited already */
  if (!tc_journal_announce(journal, (uintptr_t)start, size))
    tc_die("out of memory");
}

static void announce_variable(struct tc_journal *journal, const struct variable *variable) {
  for (size_t at = 0; (at = next_difference(variable->address, variable->initial, at,
                                            variable->size)) < variable->size;) {
    size_t part =
        tc_min(variable->size - at, TC_LINE - (uintptr_t)(variable->address + at) % TC_LINE);
    announce(journal, variable->address + at, part);
    at += part;
  }
}

void tc_note_handed_block(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  if (block)
    tc_put(&handed_blocks, (uintptr_t)block->address, 1);
}

static bool is_all_written(const struct tc_line *line) {
  uint8_t lacks_mark = 0;
  for (size_t at = 0; at < TC_LINE; at++)
    lacks_mark |= !line->marks[at];
  return !lacks_mark;
}

/* The offset just past the last byte that a library wrote: one that no longer holds the fill,
 * though the journal has no write to it. 0 if there is none. */
static size_t end_of_unseen_writes(const struct tc_journal *journal, const uint8_t *start,
                                   size_t size, uint8_t fill) {
  const uint64_t filled_word = fill * (UINT64_MAX / UINT8_MAX);
  for (size_t end = size; end > 0;) {
    if (end >= WORD && *(const any_word *)(start + end - WORD) == filled_word) {
      end -= WORD;
      continue;
    }
    const struct tc_line *line = tc_journal_find(journal, (uintptr_t)(start + end - 1));
    if (line && is_all_written(line)) {
      end -= tc_min(end, (uintptr_t)(start + end - 1) % TC_LINE + 1);
      continue;
    }
    for (size_t left = (uintptr_t)(start + end - 1) % TC_LINE + 1; left > 0 && end > 0; end--)
      if (!(line && line->marks[left - 1]) && start[end - 1] != fill)
        return end;
      else
        left--;
  }
  return 0;
}

/* A write cannot be detected if it stores the byte that was there. So a small block that a library
 * was passed, or changed, counts as wholly written. Bytes that it left unset show in a run with
 * another fill. */
static void announce_block(const struct tc_sides *sides, const struct tc_block *block) {
  struct tc_thread *thread = sides->thread;
  size_t size = block->use[TC_OLD].size;
  bool is_filled = size <= LAZILY_ZEROED && !block->is_zeroed;
  size_t end = end_of_unseen_writes(&thread->journal, (uint8_t *)block->address, size,
                                    is_filled ? thread->inline_state.fill : 0);
  if (end || tc_table_get(&handed_blocks, (uintptr_t)block->address))
    announce(&thread->journal, block->address, is_filled ? size : tc_min(size, end + TC_LINE));
}

static bool has_clean_red_zone(const struct tc_block *block) {
  static const uint8_t zeros[RED_ZONE];
  return next_difference((uint8_t *)block->address + block->capacity, zeros, 0, RED_ZONE) ==
         RED_ZONE;
}

bool tc_announce_library_writes(const struct tc_sides *sides, enum tc_side side) {
  struct tc_heap *heap = &sides->thread->heap;
  const struct variable *all = variables.items;
  bool is_clean = true;
  for (const struct variable *variable = all; variable < all + variables.count; variable++)
    if (variable->side == side)
      announce_variable(&sides->thread->journal, variable);
  for (const struct tc_block *block = tc_heap_blocks(heap);
       block < tc_heap_blocks(heap) + heap->blocks.count; block++) {
    if (block->side == side && tc_is_held(block))
      announce_block(sides, block);
    is_clean &= block->side != side || has_clean_red_zone(block);
  }
  tc_table_clear(&handed_blocks);
  if (!is_clean)
    heap->spare_dirty = SIZE_MAX; /* so that it is mapped afresh */
  return is_clean;
}

/* Rewinding is not enough, since the journal may have saved a line after a library wrote to it. */
void tc_undo_library_writes(const struct tc_sides *sides) {
  struct tc_heap *heap = &sides->thread->heap;
  const struct variable *all = variables.items;
  for (const struct variable *variable = all; variable < all + variables.count; variable++) {
    size_t at = next_difference(variable->address, variable->initial, 0, variable->size);
    tc_copy(variable->address + at, variable->initial + at, variable->size - at);
  }
  for (const struct tc_block *block = tc_heap_blocks(heap);
       block < tc_heap_blocks(heap) + heap->blocks.count; block++)
    if (block->capacity > LAZILY_ZEROED && heap->spare_dirty <= LARGEST_FILLED)
      tc_fill(block->address, 0, block->capacity);
}
