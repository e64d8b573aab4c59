/* Checks the functions marked TWINCALL_INVARIANT after a compared call. They run as replays, so
 * nothing that they write, print or break reaches the program. */
#include "core/machine.h"
#include "core/registry.h"
#include "report/report.h"
#include "view.h"

#include <string.h>

/* How far objects are looked for from each argument and global. */
enum { MOST_PARTS = 1024, MOST_POINTERS = 3 };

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
  const struct tc_block *block = tc_heap_find(&thread->heap, (void *)object);
  return block && block->use[side].state != TC_BLOCK_HELD;
}

struct gathering {
  struct tc_thread *thread;
  struct tc_invariant_checks *checks;
  const struct tc_function *invariant;
  const struct tc_type *subject;
  size_t parts_left;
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

static bool was_written(const struct tc_thread *thread, uintptr_t start, size_t size) {
  for (uintptr_t at = start; at < start + size; at += TC_LINE - at % TC_LINE) {
    const struct tc_line *line = tc_journal_find(&thread->journal, at);
    size_t bytes = tc_min(start + size - at, TC_LINE - at % TC_LINE);
    if (line && line->live_written >> at % TC_LINE << (TC_LINE - bytes))
      return true;
  }
  return false;
}

/* Memory holds the old side's state, and the journal the new side's. */
static void read_pointers(const struct tc_thread *thread, uintptr_t at, uintptr_t value[TC_SIDES]) {
  tc_copy(&value[TC_OLD], (void *)at, sizeof at);
  const struct tc_line *line = at % sizeof at ? NULL : tc_journal_find(&thread->journal, at);
  tc_copy(&value[TC_NEW], line ? line->live + at % TC_LINE : (void *)at, sizeof at);
}

/* An object that the call did not write is as it was, or is not in use yet. */
static void consider_written(struct gathering *gathering, uintptr_t at, const struct tc_type *type,
                             const char *root, int pointers_left) {
  struct tc_thread *thread = gathering->thread;
  if (!type || gathering->parts_left == 0)
    return;
  gathering->parts_left--;
  if (is_subject(gathering, type) && was_written(thread, at, type->size))
    consider(gathering, (uintptr_t[]){at, at}, root);
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++)
    consider_written(gathering, at + tc_members_of(type)[i].position / 8,
                     tc_type_of(&tc_members_of(type)[i]), root, pointers_left);
  const struct tc_type *target = tc_complete_type(tc_target_of(type), TC_NEW);
  if (!target || target->kind != TC_STRUCT || target->size == 0)
    return;
  for (size_t i = 0; type->kind == TC_ARRAY && i < tc_min(type->size / target->size, MOST_PARTS);
       i++)
    consider_written(gathering, at + i * target->size, target, root, pointers_left);
  uintptr_t page = 0;
  uintptr_t value[TC_SIDES];
  if (type->kind != TC_POINTER || pointers_left == 0 || !tc_can_read(&page, at, sizeof at))
    return;
  read_pointers(thread, at, value);
  if (is_freed(thread, value[TC_NEW], TC_NEW) || !tc_can_read(&page, value[TC_NEW], target->size))
    return;
  if (value[TC_OLD] == value[TC_NEW])
    consider_written(gathering, value[TC_NEW], target, root, pointers_left - 1);
  else if (is_subject(gathering, target))
    consider(gathering, value, root);
}

static void consider_pointee(struct gathering *gathering, const struct tc_type *pointer,
                             const uintptr_t value[TC_SIDES], const char *root) {
  uintptr_t page = 0;
  if (points_to_subject(gathering, pointer))
    consider(gathering, value, root);
  if (pointer && pointer->kind == TC_POINTER && value[TC_OLD] == value[TC_NEW] &&
      !is_freed(gathering->thread, value[TC_NEW], TC_NEW) && tc_can_read(&page, value[TC_NEW], 1))
    consider_written(gathering, value[TC_NEW], tc_complete_type(tc_target_of(pointer), TC_NEW),
                     root, MOST_POINTERS);
}

static void consider_objects(struct gathering *gathering, const uintptr_t result[TC_SIDES]) {
  const struct tc_thread *thread = gathering->thread;
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  gathering->parts_left = MOST_PARTS;
  if (is_subject(gathering, tc_target_of(signature)))
    consider(gathering, result, "result");
  uintptr_t returned[TC_SIDES] = {0};
  for (int side = 0; side < TC_SIDES; side++)
    tc_copy(&returned[side], (void *)result[side],
            tc_min(sizeof(void *), thread->target->result_size));
  consider_pointee(gathering, tc_target_of(signature), returned, "result");
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    uintptr_t object = *(const uintptr_t *)tc_argument_at(thread->frame, parameter);
    consider_pointee(gathering, tc_type_of(parameter), (uintptr_t[]){object, object},
                     tc_name_at(&parameter->name));
  }
  const struct tc_index *index = tc_index();
  for (size_t i = 0; i < index->global_count; i++) {
    const struct tc_global *global = index->globals[i].global;
    gathering->parts_left = MOST_PARTS;
    if (index->globals[i].side == TC_NEW && !global->side[TC_NEW].is_constant)
      consider_written(gathering, index->globals[i].address, global->side[TC_NEW].type,
                       global->name, MOST_POINTERS);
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
  /* The replays of the invariants reuse the place of the old side's result. */
  _Alignas(16) uint8_t old_result[TC_RESULT_BYTES];
  tc_copy(old_result, thread->replay_result, sizeof old_result);
  uintptr_t result[TC_SIDES] = {(uintptr_t)old_result, tc_result_at(thread, TC_NEW)};
  if (thread->target->flags & TC_RESULT_IN_MEMORY)
    result[TC_OLD] = result[TC_NEW];
  struct gathering gathering = {thread, tc_scratch(sizeof *gathering.checks), NULL, NULL, 0};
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
    tc_finish_call(thread);
    void *way_back;
    if (broken && !tc_is_known_finding(thread->target->tally, TC_KIND_INVARIANT,
                                       tc_mix_text(0, check->invariant->name), 0))
      tc_stack_call(thread, check, report_broken, tc_top_of(thread, TC_RUNTIME_STACK), &way_back);
  }
}
