/* The control run of a shadow build. Where the sides allocate differently, their new blocks lie at
 * other addresses, and so may a hash of a pointer or the text of %p. So each side is replayed with
 * its blocks elsewhere, and compared with the live run. A value follows from addresses if it moves
 * with them, at a place where both sides have such values. */
#include "view.h"

enum { MOST_SPOTS = 1 << 16 };

struct tally {
  uint64_t place;
  uint64_t value;
  uint32_t hits; /* the runs in which the side had this value here */
  uint32_t last_run;
};

static uint64_t place_of(const struct tc_spot *spot) {
  return tc_mix(spot->identity, spot->kind) | 1;
}

static struct tally *tally_of(const struct tc_movements *side, const struct tc_spot *spot) {
  const uint32_t position = tc_table_get(&side->positions, spot->position | 1);
  return position ? (struct tally *)side->tallies.items + position - 1 : NULL;
}

/* A pointer into a new block counts by the allocation that made it, which does not move. */
static uint64_t value_of(const struct tc_workspace *work, const struct tc_spot *spot) {
  const struct tc_listed_block *listed =
      spot->is_address ? tc_view_block(work, spot->old_value) : NULL;
  return listed && !listed->block->is_older
             ? tc_mix(listed->block->use[TC_OLD].site, spot->old_value - listed->start)
             : spot->old_value;
}

static void count(struct tc_workspace *work, struct tc_movements *side,
                  const struct tc_spot *spot) {
  struct tally *tally = tally_of(side, spot);
  if (!tally && side->tallies.count < MOST_SPOTS) {
    tally = tc_walk_push(&work->walk, &side->tallies, sizeof *tally);
    *tally = (struct tally){.place = place_of(spot), .value = value_of(work, spot)};
    tc_walk_put(&work->walk, &side->positions, spot->position | 1, side->tallies.count);
  }
  if (tally && tally->last_run != side->runs) {
    tally->last_run = side->runs;
    tally->hits += tally->value == value_of(work, spot);
  }
}

static bool has_moved(const struct tc_movements *side, const struct tally *tally) {
  return tally && tally->hits < side->runs;
}

bool tc_control_excuses(struct tc_workspace *work, const struct tc_spot *spot) {
  struct tc_control *control = &work->control;
  if (control->counting) {
    count(work, control->counting, spot);
    return true;
  }
  bool moves = false;
  for (const struct tc_movements *side = control->sides; side < control->sides + TC_SIDES; side++) {
    if (!tc_table_get(&side->places, place_of(spot)))
      return false;
    moves |= has_moved(side, tally_of(side, spot));
  }
  return moves;
}

/* Every run fills its blocks alike, so that reading an unset byte does not look like moving. The
 * first has them where they were. */
static bool run_side(struct tc_workspace *work, enum tc_side side, enum tc_ending ending) {
  struct tc_thread *thread = work->thread;
  const char *const doubt = thread->doubt;
  const char *const unchecked = thread->unchecked;
  thread->heap.scatter = work->control.sides[side].runs;
  thread->inline_state.fills_arrays = true;
  tc_replay_again(thread, side, 0);
  thread->inline_state.fills_arrays = false;
  thread->heap.scatter = 0;
  thread->doubt = doubt;
  thread->unchecked = unchecked;
  return thread->outcome[TC_OLD].ending == ending;
}

bool tc_control_round(struct tc_workspace *work, void (*compare)(struct tc_workspace *)) {
  const struct tc_thread *thread = work->thread;
  work->has_earlier_replay = false;
  for (enum tc_side side = TC_OLD; side < TC_SIDES; side++) {
    struct tc_movements *seen = &work->control.sides[side];
    if (thread->journal.lines.count > thread->journal.line_limit / 2 ||
        !run_side(work, side, thread->outcome[TC_NEW].ending))
      return false;
    seen->runs++;
    work->control.counting = seen;
    compare(work);
    work->control.counting = NULL;
    const struct tally *tallies = seen->tallies.items;
    for (size_t i = 0; i < seen->tallies.count; i++)
      if (has_moved(seen, &tallies[i]))
        tc_walk_put(&work->walk, &seen->places, tallies[i].place, 1);
  }
  return true;
}

bool tc_control_saw_movement(const struct tc_control *control) {
  return control->sides[TC_OLD].places.count > 0 && control->sides[TC_NEW].places.count > 0;
}

void tc_control_reset(struct tc_control *control) {
  control->counting = NULL;
  for (struct tc_movements *side = control->sides; side < control->sides + TC_SIDES; side++) {
    tc_table_clear(&side->positions);
    tc_table_clear(&side->places);
    side->tallies.count = side->runs = 0;
  }
}

void tc_control_free(struct tc_control *control) {
  for (struct tc_movements *side = control->sides; side < control->sides + TC_SIDES; side++) {
    tc_table_free(&side->positions);
    tc_table_free(&side->places);
    tc_vector_free(&side->tallies);
  }
}
