/* Checks the functions marked TWINCALL_INVARIANT after a compared call. They run as replays, so
 * nothing that they write, print or break reaches the program. */
#include "machine.h"
#include "registry.h"
#include "report.h"
#include "view.h"

#include <string.h>

struct check {
  const struct tc_function *invariant;
  uintptr_t object;
  const char *object_name; /* NULL for an invariant without a parameter */
  struct check *next;
};

struct tc_invariant_checks {
  struct check *first;
};

static void call_invariant(void *frame, void *result) {
  const struct check *check = frame;
  tc_code *clone = check->invariant->clone[tc_this_thread()->side];
  *(bool *)result = check->object_name ? ((bool (*)(const void *))clone)((void *)check->object)
                                       : ((bool (*)(void))clone)();
}

/* An invariant that faults or hangs does not hold; one that cannot be followed says nothing. */
static bool is_broken(struct tc_thread *thread, struct check *check, enum tc_side side) {
  tc_replay(thread, &(struct tc_replay){side, call_invariant, check, 0});
  enum tc_ending ending = thread->outcome[TC_OLD].ending;
  if (ending == TC_GAVE_UP)
    tc_count_inconclusive(thread->target->tally, thread->reason);
  return ending == TC_RETURNED ? !thread->replay_result[0]
                               : ending != TC_GAVE_UP && ending != TC_DROPPED;
}

static bool is_freed(const struct tc_thread *thread, uintptr_t object, enum tc_side side) {
  uint32_t position = tc_table_get(&thread->heap.by_address, object);
  return position && tc_heap_blocks(&thread->heap)[position - 1].use[side].state != TC_BLOCK_HELD;
}

struct gathering {
  struct tc_thread *thread;
  struct tc_invariant_checks *checks;
  const struct tc_function *invariant;
  const struct tc_type *subject;
};

/* What the old side breaks too is no finding, so only the rest is kept for the new side. */
static void consider(const struct gathering *gathering, const uintptr_t object[TC_SIDES],
                     const char *name) {
  struct tc_thread *thread = gathering->thread;
  if (name && (!object[TC_NEW] || is_freed(thread, object[TC_NEW], TC_NEW)))
    return;
  struct check *check = tc_scratch(sizeof *check);
  if (!check)
    return;
  *check = (struct check){gathering->invariant, object[TC_OLD], name, gathering->checks->first};
  bool old_has_it = gathering->invariant->clone[TC_OLD] &&
                    (!name || (object[TC_OLD] && !is_freed(thread, object[TC_OLD], TC_OLD)));
  if (old_has_it && is_broken(thread, check, TC_OLD))
    return;
  check->object = object[TC_NEW];
  gathering->checks->first = check;
}

static bool is_subject(const struct gathering *gathering, const struct tc_type *type) {
  return type && type->kind != TC_POINTER &&
         strcmp(tc_name_at(&type->name), tc_name_at(&gathering->subject->name)) == 0;
}

static bool points_to_subject(const struct gathering *gathering, const struct tc_type *type) {
  return type && type->kind == TC_POINTER && is_subject(gathering, tc_target_of(type));
}

static void consider_objects(const struct gathering *gathering, const uintptr_t result[TC_SIDES]) {
  const struct tc_thread *thread = gathering->thread;
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  if (points_to_subject(gathering, tc_target_of(signature)))
    consider(gathering, result, "result");
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    if (points_to_subject(gathering, tc_type_of(parameter))) {
      uintptr_t object = *(const uintptr_t *)tc_argument_at(thread->frame, parameter);
      consider(gathering, (uintptr_t[]){object, object}, tc_name_at(&parameter->name));
    }
  }
  /* A global that the call did not write is as it was, or is not in use yet. */
  const struct tc_placed_global *last = NULL;
  for (size_t i = 0, count = thread->journal.lines.count; i < count; i++) {
    const struct tc_line *line = &tc_journal_lines(&thread->journal)[i];
    uintptr_t address = line->address;
    for (uint64_t written = line->live_written; written; written &= written - 1) {
      const struct tc_placed_global *placed = tc_global_around(address + __builtin_ctzll(written));
      if (placed && placed != last && is_subject(gathering, placed->global->side[TC_NEW].type))
        consider(gathering, (uintptr_t[]){placed->address, placed->address}, placed->global->name);
      last = placed;
    }
  }
}

struct tc_invariant_checks *tc_invariants_prepare(struct tc_thread *thread, bool holds_old_state) {
  if (thread->outcome[TC_OLD].ending != TC_RETURNED ||
      thread->outcome[TC_NEW].ending != TC_RETURNED)
    return NULL;
  if (!holds_old_state) {
    tc_rewind(thread);
    tc_replay(thread, &(struct tc_replay){TC_OLD, thread->target->run[TC_OLD], thread->frame, 0});
  }
  const uintptr_t result[TC_SIDES] = {*(uintptr_t *)thread->replay_result,
                                      *(uintptr_t *)thread->result};
  struct gathering gathering = {thread, tc_scratch(sizeof *gathering.checks), NULL, NULL};
  for (const struct tc_entry *entry = tc_index()->invariants; entry && gathering.checks;
       entry = entry->next) {
    gathering.invariant = entry->record;
    const struct tc_type *signature = gathering.invariant->signature;
    gathering.subject =
        signature->member_count ? tc_target_of(tc_type_of(tc_members_of(signature))) : NULL;
    if (gathering.subject)
      consider_objects(&gathering, result);
    else
      consider(&gathering, (uintptr_t[]){0, 0}, NULL);
  }
  return gathering.checks;
}

static void report_broken(void *data, void *broken) {
  const struct tc_thread *thread = data;
  const struct check *check = broken;
  char path[TC_REASON_BYTES];
  struct tc_text text = tc_text_in(path, sizeof path);
  tc_print(&text, "%s(%s)", check->invariant->name, check->object_name ? check->object_name : "");
  struct tc_difference difference = {
      .kind = TC_KIND_INVARIANT,
      .identity = tc_mix_text(0, check->invariant->name),
      .path = path,
      .value = {check->invariant->clone[TC_OLD] ? "holds" : "has no such invariant", "is broken"}};
  tc_report(&(struct tc_finding){
      .target = thread->target, .difference = &difference, .call = thread->target->name});
}

void tc_invariants_check(struct tc_thread *thread, struct tc_invariant_checks *checks) {
  for (struct check *check = checks->first; check; check = check->next) {
    thread->journal.is_replaying = true;
    bool broken = is_broken(thread, check, TC_NEW);
    tc_journal_rewind(&thread->journal);
    tc_finish(thread);
    void *way_back;
    if (broken && !tc_is_known_finding(thread->target->tally, TC_KIND_INVARIANT,
                                       tc_mix_text(0, check->invariant->name)))
      tc_stack_call(thread, check, report_broken, tc_top_of(thread, TC_RUNTIME_STACK), &way_back);
  }
}
