/* Lets the comparison read both sides' memory. They share none, so it is read in place, and no
 * writes need undoing first. */
#include "core/registry.h"
#include "judge.h"
#include "libc/libc.h"
#include "worker/sides/libraries/libraries.h"

static void read_line(const struct tc_sides *sides, uintptr_t address, size_t size,
                      bool starts_unset, uint8_t *bytes, uint8_t *unknown) {
  const struct tc_line *line =
      starts_unset ? tc_journal_find(&sides->thread->journal, address) : NULL;
  tc_copy(bytes, (void *)address, size);
  if (!line) {
    tc_fill(unknown, starts_unset ? UINT8_MAX : 0, size);
    return;
  }
  const uint8_t *marks = line->marks + address % TC_LINE;
  size_t i = 0;
  for (; i + sizeof(tc_any_word) <= size; i += sizeof(tc_any_word))
    *(tc_any_word *)(unknown + i) = ~*(const tc_any_word *)(marks + i);
  for (; i < size; i++)
    unknown[i] = ~marks[i];
}

/* A jmp_buf holds registers, which mean nothing to a caller. It may lie in memory without a type,
 * such as the rest of a test's struct. */
static void hide_ignored(const struct tc_thread *thread, uintptr_t address, size_t size,
                         uint8_t *unknown) {
  const struct tc_range *ranges = thread->ignored.items;
  for (size_t i = 0; i < thread->ignored.count; i++) {
    const uintptr_t start = tc_max(address, ranges[i].start);
    const uintptr_t end = tc_min(address + size, ranges[i].start + ranges[i].size);
    if (start < end && !tc_is_libc_result(start))
      tc_fill(unknown + (start - address), UINT8_MAX, end - start);
  }
}

static void read_side(struct tc_world *world, enum tc_side side, uintptr_t address, size_t size,
                      struct tc_sample *sample) {
  struct tc_judge *judge = TC_OWNER_OF(world, struct tc_judge, world);
  struct tc_sides *sides = judge->sides;
  const struct tc_block *block = tc_block_around(sides, address);
  const struct tc_range saved = block ? (struct tc_range){0} : tc_library_bytes(side, address);
  if (saved.size) {
    tc_fill(sample->bytes, 0, size);
    tc_copy(sample->bytes, (const void *)saved.start, tc_min(size, saved.size));
    tc_fill(sample->unknown, 0, size);
    return;
  }
  if (size && !block && !tc_can_read(&sides->readable_page, address, size)) {
    tc_fill(sample->bytes, 0, size);
    tc_fill(sample->unknown, UINT8_MAX, size);
    return;
  }
  for (size_t done = 0, part; done < size; done += part) {
    part = tc_min(size - done, TC_LINE - (address + done) % TC_LINE);
    read_line(sides, address + done, part, block && !block->is_zeroed, sample->bytes + done,
              sample->unknown + done);
  }
  if (side == TC_OLD)
    hide_ignored(sides->thread, address, size, sample->unknown);
}

static bool is_same_in_both(const struct tc_global *global) {
  const struct tc_definition *old = &global->side[TC_OLD];
  const struct tc_definition *new = &global->side[TC_NEW];
  return old->address && new->address && old->size == new->size &&
         (!new->is_constant || old->initial_value == new->initial_value) &&
         tc_type_fit(old->type, new->type, TC_SHALLOW) != TC_DOES_NOT_FIT;
}

static const char *parameter_pointing_at(const struct tc_sides *sides, const struct tc_block *block,
                                         enum tc_side side) {
  const struct tc_type *signature = tc_signature(sides, side);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (tc_type_of(parameter)->kind == TC_POINTER &&
        *(char **)tc_argument_at(sides->state[side].frame, parameter) == block->address)
      return tc_name_at(&parameter->name);
  }
  return NULL;
}

/* Pointers to items (the caller's `void *` values) are compared by identity, not by contents. */
static struct tc_region region_of_item(const struct tc_caller *caller,
                                       const struct tc_block *block) {
  static char names[TC_MOST_OBJECTS][TC_SCALAR_BYTES];
  static uint64_t named_at[TC_MOST_OBJECTS];
  int index = tc_note_of(caller->sides, block)->item - 1;
  /* An array may hold one item a million times, so the name is cached until a side runs again. */
  if (caller->sides->trial->sought && named_at[index] != caller->sides->effort) {
    struct tc_text name = tc_text_in(names[index], TC_SCALAR_BYTES);
    tc_print_object_name(caller, &name, index);
    named_at[index] = caller->sides->effort;
  }
  return (struct tc_region){.kind = TC_NAMED,
                            .start = (uintptr_t)block->address,
                            .size = TC_ITEM_BYTES,
                            .name = caller->sides->trial->sought ? names[index] : "",
                            .identity = index};
}

static struct tc_region region_of(struct tc_world *world, enum tc_side side, uintptr_t address,
                                  bool thorough) {
  struct tc_judge *judge = TC_OWNER_OF(world, struct tc_judge, world);
  struct tc_sides *sides = judge->sides;
  /* A side has no pointers into the other's memory; generated bytes may only look like one. */
  const struct tc_region elsewhere = {.kind = TC_ELSEWHERE, .start = address};
  const struct tc_block *block = tc_block_around(sides, address);
  if (block && block->side != side)
    return elsewhere;
  if (block && tc_note_of(sides, block)->item && tc_is_held(block))
    return region_of_item(judge->caller, block);
  if (block) {
    bool is_held = tc_is_held(block);
    return (struct tc_region){.kind = is_held ? TC_FRESH : TC_DEAD,
                              .start = (uintptr_t)block->address,
                              .size = block->use[TC_OLD].size + !is_held,
                              .name = parameter_pointing_at(sides, block, side)};
  }
  if (tc_is_in_library_heap(address)) {
    struct tc_range theirs = tc_library_block(side, address);
    return (struct tc_region){
        .kind = theirs.size ? TC_PRIVATE : TC_DEAD, .start = theirs.start, .size = theirs.size};
  }
  struct tc_range stack = tc_stack_of(sides->thread, TC_REPLAY_STACK);
  if (address - stack.start < stack.size)
    return (struct tc_region){.kind = TC_DEAD, .start = address};
  const struct tc_placed_global *placed = tc_global_around(address);
  placed = placed ? placed : tc_global_around(address - 1); /* one past its end */
  if (placed && placed->side != side)
    return elsewhere;
  if (placed)
    return tc_region_of_global(placed, is_same_in_both(placed->global));
  for (const struct tc_entry *entry = tc_index()->thread_locals; entry; entry = entry->next) {
    const struct tc_global *global = entry->record;
    uintptr_t start = (uintptr_t)tc_address_of(global, side);
    if (start && address - start < global->side[side].size)
      return (struct tc_region){TC_NAMED, start,        global->side[side].size,
                                0,        global->name, (uintptr_t)global};
  }
  /* Literals, and libc's result buffers such as ctime's, exist once for each side. */
  bool is_literal = thorough && (tc_is_libc_result(address) || tc_is_read_only((void *)address));
  return is_literal ? (struct tc_region){.kind = TC_PRIVATE, .start = address} : elsewhere;
}

static void fail(struct tc_world *world) {
  (void)world;
  tc_die("out of memory");
}

void tc_open_world(struct tc_judge *judge) {
  judge->world = (struct tc_world){read_side, region_of, fail};
  judge->walk.world = &judge->world;
  judge->walk.tolerance = &tc_options.tolerance;
  judge->walk.wants = tc_interest_in;
  judge->walk.approach = tc_approach_to;
  judge->walk.has_destructor = tc_has_destructor;
}
