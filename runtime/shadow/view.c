#include "view.h"

#include "core/machine.h"
#include "core/registry.h"

#include <pthread.h>

enum { LOWEST_ADDRESS = 1 << 16, UNKNOWN_STACK = 64 << 10 };

static struct tc_workspace *workspace_of(struct tc_world *world) {
  return (struct tc_workspace *)world;
}

static bool contains(struct tc_range range, uintptr_t address) {
  return address - range.start < range.size;
}

struct tc_listed_block *tc_view_block(const struct tc_workspace *work, uintptr_t address) {
  struct tc_listed_block *blocks = work->blocks.items;
  if (work->blocks.count == 0 || address < blocks[0].start)
    return NULL;
  struct tc_listed_block *listed =
      &blocks[tc_count_up_to(blocks, work->blocks.count, sizeof *blocks, address) - 1];
  const struct tc_block *block = listed->block;
  size_t size = tc_max(block->capacity, tc_max(block->use[TC_OLD].size, block->use[TC_NEW].size));
  return address - listed->start <= size ? listed : NULL; /* a pointer may be one past the end */
}

bool tc_view_is_dead_stack(const struct tc_workspace *work, uintptr_t address) {
  uintptr_t top = work->thread->live_stack_top;
  uintptr_t bottom = contains(work->live_stack, top) ? work->live_stack.start : top - UNKNOWN_STACK;
  return contains(tc_stack_of(work->thread, TC_REPLAY_STACK), address) ||
         (address >= bottom && address < top);
}

/* Bytes that neither side wrote come from one snapshot: another thread may be changing them. */
static void read_line(const struct tc_workspace *work, const struct tc_line *line, int side,
                      size_t offset, size_t size, uint8_t *bytes, uint8_t *unknown) {
  size_t index = line - tc_journal_lines(&work->thread->journal);
  const uint8_t *earlier = index < work->earlier_lines.count
                               ? (uint8_t *)work->earlier_lines.items + index * TC_LINE
                               : line->before;
  for (size_t i = 0, at = offset; i < size; i++, at++) {
    bytes[i] = line->before[at];
    if (side == TC_NEW && line->live_written >> at & 1) {
      bytes[i] = line->live[at];
      unknown[i] = 0;
    } else if (side == TC_OLD && line->marks[at]) {
      bytes[i] = ((const uint8_t *)line->address)[at];
      unknown[i] = work->has_earlier_replay ? bytes[i] ^ earlier[at] : 0;
    }
  }
}

static void read_memory(struct tc_workspace *work, int side, uintptr_t address, size_t size,
                        struct tc_sample *sample) {
  /* The thunk stores the result unseen by the journal, perhaps in a line that it has saved. */
  if (address - (uintptr_t)work->thread->result < TC_RESULT_BYTES) {
    tc_copy(sample->bytes, (void *)address, size);
    return;
  }
  for (size_t done = 0, part; done < size; done += part) {
    size_t offset = (address + done) % TC_LINE;
    part = tc_min(size - done, TC_LINE - offset);
    const struct tc_line *line = tc_journal_find(&work->thread->journal, address + done);
    if (line) {
      read_line(work, line, side, offset, part, sample->bytes + done, sample->unknown + done);
    } else if (tc_can_read(&work->readable_page, address + done, part)) {
      tc_copy(sample->bytes + done, (void *)(address + done), part);
    } else {
      tc_fill(sample->bytes + done, 0, part);
      tc_fill(sample->unknown + done, UINT8_MAX, part);
    }
  }
}

static void read_side(struct tc_world *world, enum tc_side side, uintptr_t address, size_t size,
                      struct tc_sample *sample) {
  struct tc_workspace *work = workspace_of(world);
  const struct tc_listed_block *listed = tc_view_block(work, address);
  bool starts_unset = contains(work->result, address) ||
                      (listed && !listed->block->is_older && !listed->block->is_zeroed);
  tc_fill(sample->unknown, starts_unset ? UINT8_MAX : 0, size);
  read_memory(work, side, address, size, sample);

  size_t in_result = address - (uintptr_t)work->thread->replay_result;
  for (size_t i = 0; work->has_earlier_replay && i < size && in_result < TC_RESULT_BYTES - i; i++)
    sample->unknown[i] = sample->bytes[i] ^ work->earlier_result[in_result + i];
}

uintptr_t tc_view_word(struct tc_workspace *work, int side_or_before, uintptr_t address) {
  struct tc_sample sample;
  uintptr_t word;
  read_memory(work, side_or_before, address, sizeof word, &sample);
  tc_copy(&word, sample.bytes, sizeof word);
  return word;
}

static struct tc_region region_of_block(const struct tc_listed_block *listed, enum tc_side side) {
  const struct tc_block_use *use = &listed->block->use[side];
  struct tc_region region = {.start = listed->start, .size = use->size, .carried = use->carried};
  if (!tc_holds(listed, side)) {
    region.kind = TC_DEAD;
    region.size = listed->block->capacity + 1;
  } else if (!listed->block->is_older) {
    region.kind = TC_FRESH;
  } else {
    region.kind = tc_holds(listed, !side) ? TC_ELSEWHERE : TC_OUTLIVED;
  }
  return region;
}

static struct tc_region region_of(struct tc_world *world, enum tc_side side, uintptr_t address,
                                  bool thorough) {
  struct tc_workspace *work = workspace_of(world);
  const struct tc_listed_block *listed = tc_view_block(work, address);
  if (listed)
    return region_of_block(listed, side);
  if (tc_view_is_dead_stack(work, address))
    return (struct tc_region){.kind = TC_DEAD, .start = address};
  const struct tc_placed_global *placed = thorough ? tc_global_around(address) : NULL;
  if (placed)
    return tc_region_of_global(placed,
                               placed->side == TC_NEW && tc_old_revision_has(placed->global));
  bool is_literal = thorough && address >= LOWEST_ADDRESS && tc_is_read_only((void *)address);
  return (struct tc_region){.kind = is_literal ? TC_PRIVATE : TC_ELSEWHERE, .start = address};
}

static void fail(struct tc_world *world) {
  struct tc_workspace *work = workspace_of(world);
  work->undecided = "twincall has no memory to compare the two sides";
  tc_stack_escape(work->way_back);
}

static struct tc_range own_stack(void) {
  pthread_attr_t attributes;
  void *start = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  return (struct tc_range){(uintptr_t)start, tc_max(size, 1)};
}

uintptr_t tc_result_at(const struct tc_thread *thread, enum tc_side side) {
  if (thread->target->flags & TC_RESULT_IN_MEMORY)
    return *(const uintptr_t *)thread->frame;
  return (uintptr_t)(side == TC_NEW ? thread->result : thread->replay_result);
}

void tc_view_open(struct tc_workspace *work) {
  const struct tc_thread *thread = work->thread;
  work->world = (struct tc_world){read_side, region_of, fail};
  work->walk.world = &work->world;
  work->readable_page = 0;
  /* Asking allocates, which may not be safe after a fault. */
  if (!work->live_stack.size && thread->outcome[TC_NEW].ending != TC_FAULTED)
    work->live_stack = own_stack();
  work->result = (struct tc_range){0};
  if (thread->target->flags & TC_RESULT_IN_MEMORY)
    work->result = (struct tc_range){tc_result_at(thread, TC_NEW), thread->target->result_size};

  work->blocks.count = 0;
  for (size_t i = 0; i < thread->heap.blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(&thread->heap)[i];
    *(struct tc_listed_block *)tc_walk_push(&work->walk, &work->blocks,
                                            sizeof(struct tc_listed_block)) =
        (struct tc_listed_block){.start = (uintptr_t)block->address, .block = block};
  }
  tc_sort_by_address(work->blocks.items, work->blocks.count, sizeof(struct tc_listed_block));
}

void tc_view_remember_replay(struct tc_workspace *work) {
  const struct tc_journal *journal = &work->thread->journal;
  work->earlier_lines.count = 0;
  for (size_t i = 0; i < journal->lines.count; i++)
    tc_copy(tc_walk_push(&work->walk, &work->earlier_lines, TC_LINE),
            (void *)tc_journal_lines(journal)[i].address, TC_LINE);
  tc_copy(work->earlier_result, work->thread->replay_result, TC_RESULT_BYTES);
  work->has_earlier_replay = true;
}
