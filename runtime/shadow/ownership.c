/* Compares who holds which block once the values agree: what a side lost, what only one side freed,
 * and what is reached in ways that no type shows. */
#include "compare/pairs.h"
#include "view.h"

enum { WORD = sizeof(uintptr_t) };

struct marker {
  struct tc_workspace *work;
  enum tc_side side;
  size_t step; /* between the places at which a pointer is looked for */
  struct tc_vector *queue;
};

static void mark_from(const struct marker *marker, uintptr_t start, size_t size) {
  struct tc_workspace *work = marker->work;
  for (size_t done = 0; done + WORD <= size;) {
    struct tc_sample sample;
    size_t part = tc_min(size - done, TC_LINE);
    work->world.read(&work->world, marker->side, start + done, part, &sample);
    for (size_t i = 0; i + WORD <= part; i += marker->step, done += marker->step) {
      uintptr_t word;
      tc_copy(&word, sample.bytes + i, WORD);
      struct tc_listed_block *listed =
          sample.unknown[i] ? NULL : tc_view_block(work, word & TC_ADDRESS_BITS);
      if (listed && tc_holds(listed, marker->side) && !listed->is_reached[marker->side]) {
        listed->is_reached[marker->side] = true;
        *(struct tc_listed_block **)tc_walk_push(&work->walk, marker->queue, sizeof(void *)) =
            listed;
      }
    }
  }
}

static void mark_from_line(const struct marker *marker, const struct tc_line *line) {
  uint64_t written = marker->side == TC_NEW ? line->live_written : tc_line_written(line);
  for (unsigned at = 0; at < TC_LINE; at += WORD) {
    const struct tc_listed_block *holder =
        written >> at & UINT8_MAX ? tc_view_block(marker->work, line->address + at) : NULL;
    bool is_in_block = holder && line->address + at - holder->start < holder->block->capacity;
    if (written >> at & UINT8_MAX &&
        (!is_in_block || (holder->block->is_older && tc_holds(holder, marker->side))))
      mark_from(marker, line->address + at, WORD + WORD - marker->step);
  }
}

static struct marker start_marking(struct tc_workspace *work, enum tc_side side, size_t step) {
  work->queues[0].count = 0;
  for (size_t i = 0; i < work->blocks.count; i++)
    ((struct tc_listed_block *)work->blocks.items)[i].is_reached[side] = false;
  return (struct marker){work, side, step, &work->queues[0]};
}

static void finish_marking(const struct marker *marker) {
  for (size_t i = 0; i < marker->queue->count; i++) {
    const struct tc_listed_block *listed = ((struct tc_listed_block **)marker->queue->items)[i];
    mark_from(marker, listed->start, listed->block->use[marker->side].size);
  }
}

/* A fresh block can only be reached through the result or through something that the side wrote. */
static void mark_reached(struct tc_workspace *work, enum tc_side side, size_t step) {
  const struct tc_thread *thread = work->thread;
  struct marker marker = start_marking(work, side, step);
  if (thread->outcome[side].ending == TC_RETURNED)
    mark_from(&marker, tc_result_at(thread, side), thread->target->result_size);
  if (thread->outcome[side].ending == TC_THREW)
    mark_from(&marker, (uintptr_t)thread->outcome[side].goal, WORD);
  for (size_t i = 0; i < thread->journal.lines.count; i++)
    mark_from_line(&marker, &tc_journal_lines(&thread->journal)[i]);
  finish_marking(&marker);
}

static void mark_excused(struct tc_workspace *work, enum tc_side side) {
  struct marker marker = start_marking(work, side, WORD);
  const struct tc_passed_over *ignored = work->walk.ignored.items;
  for (size_t i = 0; i < work->walk.ignored.count; i++)
    mark_from(&marker, ignored[i].at[side], ignored[i].size);
  if (work->thread->outcome[side].ending == TC_THREW)
    mark_from(&marker, (uintptr_t)work->thread->outcome[side].goal, WORD);
  finish_marking(&marker);
}

static bool is_lost(const struct tc_listed_block *listed, enum tc_side side) {
  return !listed->block->is_older && tc_holds(listed, side) && !listed->is_reached[side];
}

struct losses {
  size_t blocks;
  size_t bytes;
  const struct tc_listed_block *example;
};

static struct losses count_losses(const struct tc_workspace *work, enum tc_side side) {
  struct losses losses = {0};
  for (size_t i = 0; i < work->blocks.count; i++) {
    const struct tc_listed_block *listed = (struct tc_listed_block *)work->blocks.items + i;
    if (!is_lost(listed, side))
      continue;
    losses.blocks++;
    losses.bytes += listed->block->use[side].size;
    if (!losses.example || !is_lost(listed, !side))
      losses.example = listed;
  }
  return losses;
}

static void compare_losses(struct tc_workspace *work) {
  struct losses losses[TC_SIDES];
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  for (int side = 0; side < TC_SIDES; side++) {
    mark_reached(work, side, WORD);
    if (count_losses(work, side).blocks > 0)
      mark_reached(work, side, 1); /* packed structs hold pointers anywhere */
    losses[side] = count_losses(work, side);
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print(&text, losses[side].blocks ? "loses %zu block%s of %zu bytes" : "loses nothing",
             losses[side].blocks, losses[side].blocks == 1 ? "" : "s", losses[side].bytes);
  }
  if (losses[TC_NEW].blocks > losses[TC_OLD].blocks)
    tc_walk_note(&work->walk, (struct tc_difference){
                                  .kind = TC_KIND_LEAK,
                                  .path = "heap",
                                  .value = {buffer[TC_OLD], buffer[TC_NEW]},
                                  .site[TC_NEW] = losses[TC_NEW].example->block->use[TC_NEW].site});
}

/* The side that kept an older block may have kept it as the other side's fresh replacement. A free
 * that only the new side makes, of a block that nothing leads to any more, mends a leak. */
static void compare_frees(struct tc_workspace *work, const struct tc_listed_block *listed) {
  enum tc_side keeper = tc_holds(listed, TC_NEW) ? TC_NEW : TC_OLD;
  if (!listed->block->is_older || tc_holds(listed, TC_OLD) == tc_holds(listed, TC_NEW) ||
      (keeper == TC_NEW ? listed->is_reached[TC_NEW] : !listed->path) ||
      (keeper == TC_NEW && tc_walk_is_paired(&work->walk, keeper, listed->start)))
    return;
  char buffer[TC_PATH_TEXT];
  struct tc_text path = tc_text_in(buffer, sizeof buffer);
  if (listed->path)
    tc_print_path(&path, listed->path);
  struct tc_difference difference = {.kind = keeper == TC_NEW ? TC_KIND_LEAK : TC_KIND_STATE,
                                     .identity = listed->path ? listed->path->identity : 1,
                                     .path = listed->path ? buffer : "heap"};
  difference.value[keeper] = "not freed";
  difference.value[!keeper] = "freed";
  difference.site[!keeper] = listed->block->use[!keeper].site;
  tc_walk_note(&work->walk, difference);
}

static bool is_unpaired_twin(const struct tc_workspace *work,
                             const struct tc_listed_block *listed) {
  return !listed->block->is_older && tc_holds(listed, TC_OLD) && tc_holds(listed, TC_NEW) &&
         !tc_walk_is_paired(&work->walk, TC_OLD, listed->start) &&
         !tc_walk_is_paired(&work->walk, TC_NEW, listed->start);
}

/* A block may hang on a pointer that is disguised, or be lost by both sides. Unless it is behind
 * something that is ignored, it cannot be told whether a difference in it counts. */
static void compare_hidden_blocks(struct tc_workspace *work) {
  struct tc_walk *walk = &work->walk;
  size_t differences = walk->differences.count;
  bool saw_known = work->saw_known_finding;
  work->saw_known_finding = false;
  struct tc_path path = tc_path_root("a hidden block", TC_KIND_STATE);
  mark_excused(work, TC_OLD);
  mark_excused(work, TC_NEW);
  for (size_t i = 0; i < work->blocks.count; i++) {
    const struct tc_listed_block *listed = (struct tc_listed_block *)work->blocks.items + i;
    if (is_unpaired_twin(work, listed) && !listed->is_reached[TC_OLD] &&
        !listed->is_reached[TC_NEW] &&
        listed->block->use[TC_OLD].size == listed->block->use[TC_NEW].size)
      tc_walk_pair_blocks(walk, listed->start, &path);
  }
  tc_walk_drain(walk);
  if (walk->differences.count > differences || work->saw_known_finding)
    work->undecided = "the sides differ in a block that no pointer is seen to lead to";
  walk->differences.count = differences;
  work->saw_known_finding = saw_known;
}

void tc_compare_ownership(struct tc_workspace *work) {
  compare_losses(work);
  for (size_t i = 0; i < work->blocks.count; i++)
    compare_frees(work, (struct tc_listed_block *)work->blocks.items + i);
  compare_hidden_blocks(work);
}
