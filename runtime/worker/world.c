/* Both sides' memory as it stands: they share none, so neither needs undoing to be read. */
#include "registry.h"
#include "worker.h"

struct remembered_line {
  uintptr_t address;
  uint8_t bytes[TC_LINE];
};

const struct tc_block *tc_block_around(uintptr_t address) {
  const struct tc_heap *heap = &tc_worker.thread->heap;
  const struct tc_block *blocks = tc_heap_blocks(heap);
  /* They are all spare blocks, which are handed out in ascending order. */
  size_t count = tc_count_up_to(blocks, heap->blocks.count, sizeof *blocks, address);
  const struct tc_block *block = count ? &blocks[count - 1] : NULL;
  return block && address - (uintptr_t)block->address <= block->capacity ? block : NULL;
}

static bool excuses_fill(enum tc_side side) {
  return side == TC_OLD && tc_worker.trial->excuses_fill;
}

static void read_line(enum tc_side side, uintptr_t address, size_t size, bool starts_unset,
                      uint8_t *bytes, uint8_t *unknown) {
  const struct tc_journal *journal = &tc_worker.thread->journal;
  const struct tc_line *line =
      starts_unset || excuses_fill(side) ? tc_journal_find(journal, address) : NULL;
  size_t index = line ? (size_t)(line - tc_journal_lines(journal)) : SIZE_MAX;
  const struct remembered_line *earlier =
      excuses_fill(side) && index < tc_worker.earlier_lines.count
          ? (struct remembered_line *)tc_worker.earlier_lines.items + index
          : NULL;
  tc_copy(bytes, (void *)address, size);
  for (size_t i = 0, at = address % TC_LINE; i < size; i++, at++) {
    unknown[i] = starts_unset && !(line && line->marks[at]) ? UINT8_MAX : 0;
    if (earlier && earlier->address == line->address)
      unknown[i] |= bytes[i] ^ earlier->bytes[at];
  }
}

static void read_side(struct tc_world *world, enum tc_side side, uintptr_t address, size_t size,
                      struct tc_sample *sample) {
  (void)world;
  const struct tc_block *block = tc_block_around(address);
  if (size && !block && !tc_can_read(&tc_worker.readable_page, address, size)) {
    tc_fill(sample->bytes, 0, size);
    tc_fill(sample->unknown, UINT8_MAX, size);
    return;
  }
  for (size_t done = 0, part; done < size; done += part) {
    part = tc_min(size - done, TC_LINE - (address + done) % TC_LINE);
    read_line(side, address + done, part, block && !block->is_zeroed, sample->bytes + done,
              sample->unknown + done);
  }
  size_t in_result = address - (uintptr_t)tc_worker.sides[TC_OLD].result;
  for (size_t i = 0; excuses_fill(side) && i < size && in_result < TC_RESULT_BYTES - i; i++)
    sample->unknown[i] = sample->bytes[i] ^ tc_worker.earlier_result[in_result + i];
}

static bool is_same_in_both(const struct tc_global *global) {
  const struct tc_definition *old = &global->side[TC_OLD];
  const struct tc_definition *new = &global->side[TC_NEW];
  return old->address && new->address && old->size == new->size &&
         (!new->is_constant || old->initial_value == new->initial_value) &&
         tc_type_fit(old->type, new->type, TC_SHALLOW) != TC_DOES_NOT_FIT;
}

static struct tc_region region_of(struct tc_world *world, enum tc_side side, uintptr_t address,
                                  bool thorough) {
  (void)world, (void)side;
  const struct tc_block *block = tc_block_around(address);
  if (block) {
    bool is_held = block->use[TC_OLD].state == TC_BLOCK_HELD;
    return (struct tc_region){.kind = is_held ? TC_FRESH : TC_DEAD,
                              .start = (uintptr_t)block->address,
                              .size = block->use[TC_OLD].size + !is_held};
  }
  struct tc_range stack = tc_stack_of(tc_worker.thread, TC_REPLAY_STACK);
  if (address - stack.start < stack.size)
    return (struct tc_region){.kind = TC_DEAD, .start = address};
  const struct tc_placed_global *placed = tc_global_around(address);
  placed = placed ? placed : tc_global_around(address - 1); /* one past its end */
  if (placed)
    return (struct tc_region){.kind = is_same_in_both(placed->global) ? TC_NAMED : TC_PRIVATE,
                              .start = placed->address,
                              .size = placed->global->side[placed->side].size,
                              .name = placed->global->name,
                              .identity = (uintptr_t)placed->global};
  for (const struct tc_entry *entry = tc_index()->thread_locals; entry; entry = entry->next) {
    const struct tc_global *global = entry->record;
    uintptr_t start = (uintptr_t)tc_address_of(global, side);
    if (start && address - start < global->side[side].size)
      return (struct tc_region){TC_NAMED, start,        global->side[side].size,
                                0,        global->name, (uintptr_t)global};
  }
  bool is_literal = thorough && tc_is_read_only((void *)address);
  return (struct tc_region){.kind = is_literal ? TC_PRIVATE : TC_ELSEWHERE, .start = address};
}

static void fail(struct tc_world *world) {
  (void)world;
  tc_die("out of memory");
}

void tc_open_world(void) {
  tc_worker.world = (struct tc_world){read_side, region_of, fail};
  tc_worker.walk.world = &tc_worker.world;
  tc_worker.walk.tolerance = &tc_options.tolerance;
  tc_worker.walk.wants = tc_wants_difference;
}

void tc_remember_fill(void) {
  const struct tc_journal *journal = &tc_worker.thread->journal;
  tc_worker.earlier_lines.count = 0;
  for (size_t i = 0; i < journal->lines.count; i++) {
    struct remembered_line *line =
        tc_walk_push(&tc_worker.walk, &tc_worker.earlier_lines, sizeof *line);
    line->address = tc_journal_lines(journal)[i].address;
    tc_copy(line->bytes, (void *)line->address, TC_LINE);
  }
  tc_copy(tc_worker.earlier_result, tc_worker.sides[TC_OLD].result, TC_RESULT_BYTES);
}
