/* Counts the blocks that each side holds and that neither its variables nor its caller can reach.
 */
#include "compare/pairs.h"
#include "judge.h"

static void mark_what_is_reachable(const struct tc_caller *caller) {
  struct tc_sides *sides = caller->sides;
  for (int side = tc_first_side(); side < TC_SIDES; side++) {
    /* A destroyed object in the caller's memory is no leak itself, but blocks that only it points
     * to are. So it is marked without following its pointers. */
    for (size_t i = 0; i < caller->stock.count; i++)
      if (caller->stock.objects[i].is_ended && caller->stock.objects[i].is_callers &&
          !caller->stock.objects[i].was_freed)
        tc_mark_alone(sides, caller->stock.objects[i].address[side]);
    for (size_t i = 0; i < caller->stock.count; i++)
      if (!caller->stock.objects[i].is_ended && !caller->stock.objects[i].is_borrowed)
        tc_mark_from(sides, caller->stock.objects[i].address[side]);
    for (size_t i = 0; i < sides->state[side].roots.count; i++)
      tc_mark_from(sides, ((uintptr_t *)sides->state[side].roots.items)[i]);
    for (size_t i = 0; i < caller->stock.count; i++)
      if (caller->stock.objects[i].is_live)
        tc_mark_from(sides, caller->stock.objects[i].address[side]);
  }
  tc_mark_from_variables(sides);
}

static const struct tc_block *count_lost(const struct tc_caller *caller, size_t step,
                                         size_t lost[TC_SIDES]) {
  struct tc_sides *sides = caller->sides;
  const struct tc_heap *heap = &sides->thread->heap;
  const struct tc_block *last = NULL;
  tc_begin_marking(step);
  mark_what_is_reachable(caller);
  lost[TC_OLD] = lost[TC_NEW] = 0;
  for (size_t i = 0; i < heap->blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(heap)[i];
    if (tc_is_held(block) && !tc_is_marked(sides, block) && !tc_note_of(sides, block)->is_slot) {
      lost[block->side]++;
      last = block->side == TC_NEW ? block : last;
    }
  }
  return last;
}

static bool project_holds_blocks(const struct tc_sides *sides) {
  const struct tc_heap *heap = &sides->thread->heap;
  for (size_t i = heap->blocks.count; i-- > 0;)
    if (tc_is_held(&tc_heap_blocks(heap)[i]) &&
        !tc_note_of(sides, &tc_heap_blocks(heap)[i])->is_callers)
      return true;
  return false;
}

void tc_count_lost_blocks(const struct tc_caller *caller, size_t lost[TC_SIDES]) {
  count_lost(caller, 1, lost);
}

bool tc_new_side_loses_more(const struct tc_caller *caller) {
  size_t lost[TC_SIDES];
  return (caller->stock.count > 0 || project_holds_blocks(caller->sides)) &&
         count_lost(caller, sizeof(void *), lost) && lost[TC_NEW] > lost[TC_OLD];
}

void tc_compare_leaks(struct tc_judge *judge) {
  struct tc_caller *caller = judge->caller;
  struct tc_sides *sides = judge->sides;
  size_t lost[TC_SIDES];
  if (!caller->has_ended_object && !sides->harness && !project_holds_blocks(sides))
    return;
  const struct tc_block *example = count_lost(caller, sizeof(void *), lost);
  if (example)
    example = count_lost(caller, 1, lost); /* packed structs hold pointers anywhere */
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  size_t newly[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    newly[side] = lost[side] - tc_min(lost[side], sides->state[side].lost_blocks);
    sides->state[side].lost_blocks = lost[side];
  }
  /* If both sides leak a whole object, the new one may only have split it into more blocks. */
  bool loses_objects =
      caller->has_ended_object || sides->harness || __twincall_plan.flags & TC_HAS_RELAID_TYPES;
  if (!example || newly[TC_NEW] <= newly[TC_OLD] || lost[TC_NEW] <= lost[TC_OLD] ||
      (loses_objects && newly[TC_OLD] > 0))
    return;
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print(&text, newly[side] ? "loses %zu block%s" : "loses nothing", newly[side],
             newly[side] == 1 ? "" : "s");
  }
  tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_LEAK,
                                                    .path = "heap",
                                                    .value = {buffer[TC_OLD], buffer[TC_NEW]},
                                                    .site[TC_NEW] = example->use[TC_OLD].site});
}
