/* A fast test that the sides agree, without walking any types. They are *mirrored* if they hold the
 * same blocks in the same order, with equal bytes except for pointers to corresponding places. If
 * the test fails they may still agree, and the full comparison decides. */
#include "core/registry.h"
#include "judge.h"
#include "support/asan.h"
#include "worker/sides/libraries/libraries.h"

#include <string.h>

enum { WORD = sizeof(uintptr_t), LARGEST_FILLED_BLOCK = 64 << 10, KNOWN_PAIRS = 1024 };

static bool variables_agree;

static const struct tc_block *next_held(const struct tc_sides *sides, const struct tc_block *block,
                                        enum tc_side side) {
  const struct tc_heap *heap = &sides->thread->heap;
  for (; block < tc_heap_blocks(heap) + heap->blocks.count; block++)
    if (block->side == side && tc_is_held(block))
      return block;
  return NULL;
}

static bool pair_blocks(const struct tc_sides *sides) {
  const struct tc_block *old = next_held(sides, tc_heap_blocks(&sides->thread->heap), TC_OLD);
  const struct tc_block *new = next_held(sides, tc_heap_blocks(&sides->thread->heap), TC_NEW);
  for (; old && new;
       old = next_held(sides, old + 1, TC_OLD), new = next_held(sides, new + 1, TC_NEW)) {
    const struct tc_block_note other = *tc_note_of(sides, new);
    struct tc_block_note *note = tc_note_of(sides, old);
    if (old->capacity != new->capacity || note->is_callers != other.is_callers ||
        note->item != other.item || (old->capacity > LARGEST_FILLED_BLOCK && !note->is_callers))
      return false;
    note->to_image = new->address - old->address;
  }
  return !old && !new;
}

static bool starts_the_same(const struct tc_global *global) {
  return global->side[TC_OLD].initial_value == global->side[TC_NEW].initial_value;
}

/* Each side has its own copy of a literal. Its size is unknown, so read up to ASan's red zone. */
static bool are_equal_literals(uintptr_t old, uintptr_t new) {
  enum { LONGEST = 4096 };
  if (!tc_has_asan() || !tc_is_read_only((void *)old) || !tc_is_read_only((void *)new) ||
      tc_is_code((void *)old))
    return false;
  for (size_t at = 0; at < LONGEST; at++) {
    const bool has_ended = __asan_region_is_poisoned((char *)old + at, 1);
    if (has_ended || __asan_region_is_poisoned((char *)new + at, 1))
      return has_ended && at > 0 && __asan_region_is_poisoned((char *)new + at, 1);
    if (((const char *)old)[at] != ((const char *)new)[at])
      return false;
  }
  return false;
}

static bool name_the_same(uintptr_t old, uintptr_t new) {
  const struct tc_placed_global *before = tc_global_around(old);
  const struct tc_placed_global *now = tc_global_around(new);
  if (before && now)
    return before->global == now->global && starts_the_same(now->global) &&
           old - before->address == new - now->address;
  const struct tc_entry *functions[] = {tc_functions_at((tc_code *)old),
                                        tc_functions_at((tc_code *)new)};
  if (!functions[TC_OLD] || !functions[TC_NEW])
    return !before && !now && are_equal_literals(old, new);
  return tc_is_same_name(((const struct tc_function *)functions[TC_OLD]->record)->name,
                         ((const struct tc_function *)functions[TC_NEW]->record)->name);
}

static bool words_agree(const struct tc_sides *sides, uintptr_t old, uintptr_t new) {
  const struct tc_block *block = tc_block_around(sides, old);
  if (block)
    return block->side == TC_OLD &&
           (tc_is_held(block) ? old + tc_note_of(sides, block)->to_image == new
                              : tc_is_freed(sides, new));
  /* Variables, functions and literals never move, so pairs that agreed once are cached. */
  static uintptr_t known[KNOWN_PAIRS][TC_SIDES];
  uintptr_t *pair = known[tc_mix(old, 0) % KNOWN_PAIRS];
  if (pair[TC_OLD] == old && pair[TC_NEW] == new)
    return true;
  if (!name_the_same(old, new))
    return false;
  pair[TC_OLD] = old;
  pair[TC_NEW] = new;
  return true;
}

/* Skips equal lines quickly. Most lines of a large buffer hold no pointer, and so are equal. */
static size_t count_equal_lines(uintptr_t old, uintptr_t new, size_t size) {
  typedef uint64_t __attribute__((vector_size(16), aligned(1), may_alias)) vector;
  size_t at = 0;
  for (; at + TC_LINE <= size; at += TC_LINE) {
    const vector *one = (const vector *)(old + at);
    const vector *other = (const vector *)(new + at);
    const vector apart =
        (one[0] ^ other[0]) | (one[1] ^ other[1]) | (one[2] ^ other[2]) | (one[3] ^ other[3]);
    if (apart[0] | apart[1])
      break;
  }
  return at / TC_LINE;
}

static bool words_and_bytes_agree(const struct tc_sides *sides, uintptr_t old, uintptr_t new,
                                  size_t size) {
  size_t at = 0;
  for (; at + WORD <= size; at += WORD) {
    uintptr_t before = *(const tc_any_word *)(old + at);
    uintptr_t now = *(const tc_any_word *)(new + at);
    if (before != now && !words_agree(sides, before, now))
      return false;
  }
  for (; at < size; at++)
    if (((const uint8_t *)old)[at] != ((const uint8_t *)new)[at])
      return false;
  return true;
}

static bool bytes_agree(const struct tc_sides *sides, uintptr_t old, uintptr_t new, size_t size) {
  for (size_t at = 0; at < size; at += TC_LINE) {
    at += TC_LINE * count_equal_lines(old + at, new + at, size - at);
    if (!words_and_bytes_agree(sides, old + at, new + at, tc_min(size - at, TC_LINE)))
      return false;
  }
  return true;
}

static void check_variable(struct tc_judge *judge, const struct tc_global *global, size_t from,
                           size_t to) {
  from -= from % WORD;
  to = tc_min((to + WORD - 1) / WORD * WORD, global->side[TC_NEW].size);
  variables_agree = variables_agree && global->side[TC_OLD].size == global->side[TC_NEW].size &&
                    bytes_agree(judge->sides, (uintptr_t)tc_address_of(global, TC_OLD) + from,
                                (uintptr_t)tc_address_of(global, TC_NEW) + from, to - from);
}

/* Whether it is quicker to compare only the journal's lines in this block than all of it. The rest
 * of a block that the project allocated is as the allocator left it on both sides. */
static bool is_mostly_unwritten(const struct tc_sides *sides, const struct tc_block *block) {
  return block->capacity / TC_LINE > sides->thread->journal.lines.count / 2 + TC_LINE &&
         !tc_note_of(sides, block)->is_callers;
}

static bool written_lines_agree(const struct tc_sides *sides, const struct tc_block *old) {
  const struct tc_journal *journal = &sides->thread->journal;
  const uintptr_t start[TC_SIDES] = {(uintptr_t)old->address,
                                     (uintptr_t)old->address + tc_note_of(sides, old)->to_image};
  for (size_t i = 0; i < journal->lines.count; i++) {
    for (int side = 0; side < TC_SIDES; side++) {
      const size_t end = tc_journal_lines(journal)[i].address + TC_LINE - start[side];
      if (end >= old->capacity + TC_LINE)
        continue;
      const size_t at = end > TC_LINE ? end - TC_LINE : 0;
      if (!bytes_agree(sides, start[TC_OLD] + at, start[TC_NEW] + at,
                       tc_min(end, old->capacity) - at))
        return false;
    }
  }
  return true;
}

static bool memory_is_mirrored(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const uint64_t obstacles =
      TC_IS_SINGLE | TC_STARTS_DIFFERENT | TC_HAS_RELAID_TYPES | TC_HAS_RELAID_INTERFACE;
  if (__twincall_plan.flags & obstacles || tc_libraries_differ() || !pair_blocks(sides))
    return false;
  for (const struct tc_block *old = next_held(sides, tc_heap_blocks(&sides->thread->heap), TC_OLD);
       old; old = next_held(sides, old + 1, TC_OLD))
    if (is_mostly_unwritten(sides, old)
            ? !written_lines_agree(sides, old)
            : !bytes_agree(sides, (uintptr_t)old->address,
                           (uintptr_t)old->address + tc_note_of(sides, old)->to_image,
                           old->capacity))
      return false;
  variables_agree = true;
  tc_each_written_variable(judge, check_variable);
  return variables_agree;
}

static bool arguments_agree(const struct tc_sides *sides) {
  const struct tc_type *signature = tc_signature(sides, TC_NEW);
  if (tc_signature(sides, TC_OLD)->member_count != signature->member_count)
    return false;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    const struct tc_type *type = tc_type_of(parameter);
    if (type->flags & TC_HOLDS_POINTERS &&
        (tc_members_of(tc_signature(sides, TC_OLD))[i].position != parameter->position ||
         !bytes_agree(sides, tc_argument_at(sides->state[TC_OLD].frame, parameter),
                      tc_argument_at(sides->state[TC_NEW].frame, parameter), type->size)))
      return false;
  }
  return true;
}

bool tc_call_is_mirrored(struct tc_judge *judge) {
  struct tc_sides *sides = judge->sides;
  const struct tc_callable_side *callable = sides->callable->side;
  const struct tc_type *results[] = {tc_target_of(tc_signature(sides, TC_OLD)),
                                     tc_target_of(tc_signature(sides, TC_NEW))};
  return sides->state[TC_NEW].outcome.ending == TC_RETURNED && !judge->caller->has_other_object &&
         callable[TC_OLD].result_size == callable[TC_NEW].result_size &&
         (!results[TC_OLD] || !results[TC_NEW] || results[TC_OLD]->kind == results[TC_NEW]->kind) &&
         memory_is_mirrored(judge) && arguments_agree(sides) &&
         bytes_agree(sides, tc_place_of_result(sides, TC_OLD), tc_place_of_result(sides, TC_NEW),
                     callable[TC_NEW].result_size);
}
