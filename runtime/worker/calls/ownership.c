/* Learns who owns what from the memory after a call: which objects it freed, which it made, and
 * which its subject (its first object) now leads to. When in doubt an object is retired, so that no
 * later call gets it. That only costs inputs, while passing a stale one would make a refactor look
 * wrong. */
#include "calls.h"
#include "core/registry.h"

struct update {
  const struct tc_decoded *decoded;
  struct tc_turn *turn;
  int subject; /* the call's first object, or TC_NONE */
  const struct tc_value *subject_link;
  bool has_freed;
};

static struct tc_object *object_at(struct tc_caller *caller, int index) {
  return &caller->stock.objects[index];
}

static uintptr_t address_of(struct tc_caller *caller, int index) {
  return object_at(caller, index)->address[tc_first_side()];
}

static int object_of_link(const struct update *update, size_t link) {
  return tc_is_object_role(update->decoded->links[link]->member) ? update->turn->given[link]
                                                                 : TC_NONE;
}

static bool was_passed(const struct update *update, int object) {
  for (size_t i = 0; i < update->decoded->link_count; i++)
    if (object_of_link(update, i) == object)
      return true;
  return false;
}

static bool has_succeeded(const struct tc_sides *sides) {
  const struct tc_type *type = tc_target_of(tc_signature(sides, tc_first_side()));
  const uint8_t *result = sides->state[tc_first_side()].result;
  if (!type || (!tc_is_integer(type) && type->kind != TC_POINTER) || type->size > sizeof(uint64_t))
    return true;
  bool is_zero = true;
  for (size_t i = 0; i < type->size; i++)
    is_zero &= !result[i];
  uint64_t flags = sides->callable->flags;
  if (type->kind == TC_BOOL || type->kind == TC_POINTER || flags & TC_FAILS_IF_ZERO)
    return !is_zero;
  return flags & TC_FAILS_UNLESS_ZERO ? is_zero : !(result[type->size - 1] >> 7);
}

static bool was_written(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  for (size_t at = 0; block && at < block->capacity; at++)
    if (((const uint8_t *)address)[at] != (uint8_t)TC_USUAL_FILL)
      return true;
  return false;
}

static void admit_callers_objects(struct tc_caller *caller, const struct update *update) {
  struct tc_sides *sides = caller->sides;
  for (size_t i = 0; i < update->decoded->link_count; i++) {
    int index = object_of_link(update, i);
    if (index == TC_NONE || object_at(caller, index)->call != sides->call)
      continue;
    object_at(caller, index)->is_live =
        update->decoded->links[i]->member->role != TC_STORAGE ||
        (has_succeeded(sides) && was_written(sides, address_of(caller, index)));
    object_at(caller, index)->source =
        (int16_t)(index == update->subject ? TC_NONE : update->subject);
  }
}

static bool is_freed_on_any_side(const struct tc_sides *sides, const struct tc_object *object) {
  return tc_is_freed(sides, object->address[tc_first_side()]) ||
         tc_is_freed(sides, object->address[TC_NEW]);
}

/* An object that is part of another is retired if either side freed it, since a container is free
 * to reallocate its parts. */
static void retire_freed_objects(struct tc_caller *caller, const struct update *update) {
  for (size_t i = 0; update->has_freed && i < caller->stock.count; i++) {
    struct tc_object *object = object_at(caller, (int)i);
    bool is_newly_freed =
        !object->was_freed && tc_is_freed(caller->sides, address_of(caller, (int)i));
    object->was_freed |= is_newly_freed;
    object->is_ended |= is_newly_freed;
    caller->has_ended_object |= is_newly_freed;
    bool is_part = object->holder != TC_NONE && object->kind != TC_ITEM_KIND;
    if (object->was_freed || (is_part && is_freed_on_any_side(caller->sides, object)))
      object->is_live = false;
  }
  for (size_t i = 0; i < update->decoded->link_count; i++) {
    int index = object_of_link(update, i);
    if (index == TC_NONE)
      continue;
    struct tc_object *object = object_at(caller, index);
    unsigned uses = update->decoded->links[i]->member->uses;
    bool is_destroyed = uses & TC_ENDS_OBJECT && object->extra_references == 0;
    object->is_counted |= !!(uses & TC_IS_COUNTED);
    object->extra_references += uses & TC_ADDS_REFERENCE                 ? 1
                                : uses & TC_ENDS_OBJECT && !is_destroyed ? -1
                                                                         : 0;
    object->is_live &= !is_destroyed;
    /* A destructor that freed nothing may have refused, as when the object is busy. */
    object->is_ended |= is_destroyed && update->has_freed;
    caller->has_ended_object |= object->is_ended;
  }
}

static int known_object(struct tc_caller *caller, uintptr_t address, enum tc_side side,
                        unsigned kind) {
  for (size_t i = 0; i < caller->stock.count; i++)
    if (object_at(caller, (int)i)->is_live && object_at(caller, (int)i)->kind == kind &&
        object_at(caller, (int)i)->address[side] == address)
      return (int)i;
  return TC_NONE;
}

/* For a pointer that does not become an object: keeps it as a root, so that it is no leak. */
static int set_aside(struct tc_sides *sides, const uintptr_t address[TC_SIDES]) {
  for (int side = tc_first_side(); side < TC_SIDES; side++)
    tc_add_root(sides, side, address[side]);
  return TC_NONE;
}

static int add_object(struct tc_caller *caller, const struct update *update,
                      const uintptr_t address[TC_SIDES], const struct tc_member *slot,
                      const struct tc_type *const handle[TC_SIDES]) {
  struct tc_sides *sides = caller->sides;
  const unsigned kind = slot ? slot->variety : sides->callable->result_kind;
  if (!address[tc_first_side()] || !address[TC_NEW] || tc_is_freed(sides, address[tc_first_side()]))
    return set_aside(sides, address);
  int old = known_object(caller, address[tc_first_side()], tc_first_side(), kind);
  int new = known_object(caller, address[TC_NEW], TC_NEW, kind);
  if (old != TC_NONE && old == new)
    return old;
  caller->has_other_object |= old != TC_NONE && new != TC_NONE &&
                              !object_at(caller, old)->is_borrowed &&
                              !object_at(caller, new)->is_borrowed;
  if (caller->stock.count == TC_MOST_OBJECTS)
    return set_aside(sides, address);
  struct tc_object *object = object_at(caller, (int)caller->stock.count);
  *object = (struct tc_object){.origin = slot,
                               .kind = kind,
                               .call = sides->call,
                               .holder = TC_NONE,
                               .source = (int16_t)update->subject,
                               .is_live = true,
                               .is_callers = handle[TC_NEW]->kind != TC_POINTER,
                               .is_fleeting = sides->callable->flags & TC_MAKES_CURSOR};
  for (int side = tc_first_side(); side < TC_SIDES; side++) {
    object->address[side] = address[side];
    object->type[side] = object->is_callers ? handle[side] : tc_target_of(handle[side]);
  }
  for (int side = tc_first_side(); !object->is_callers && side < TC_SIDES; side++)
    /* A private object built in the caller's memory makes that block the project's. */
    if (tc_is_callers(sides, address[side]) && object->type[side] &&
        tc_complete_type(object->type[side], side)->flags & TC_IS_PRIVATE)
      tc_note_of(sides, tc_block_around(sides, address[side]))->is_callers = false;
  return (int)caller->stock.count++;
}

static void supersede(struct tc_caller *caller, int index) {
  object_at(caller, index)->is_live = false;
}

static void read_slots(struct tc_caller *caller, const struct update *update) {
  for (size_t i = 0; i < update->decoded->link_count; i++) {
    const struct tc_value *link = update->decoded->links[i];
    if (link->member->role != TC_SLOT || link->member->variety == TC_ITEM_KIND)
      continue;
    uintptr_t address[TC_SIDES] = {0};
    const struct tc_type *handle[TC_SIDES];
    for (int side = tc_first_side(); side < TC_SIDES; side++) {
      size_t index = link - update->decoded->arguments.parts;
      address[side] = *(const uintptr_t *)caller->stock.slots[i][side];
      handle[side] =
          tc_target_of(tc_type_of(&tc_members_of(tc_signature(caller->sides, side))[index]));
    }
    update->turn->made[i] = (int16_t)add_object(caller, update, address, link->member, handle);
    if (update->turn->given[i] != TC_NONE && update->turn->made[i] != update->turn->given[i])
      supersede(caller, update->turn->given[i]);
  }
}

static bool leads_to(struct tc_caller *caller, int from, int to) {
  struct tc_sides *sides = caller->sides;
  tc_begin_marking(sizeof(void *));
  tc_mark_from(sides, address_of(caller, from));
  return tc_is_marked(sides, tc_block_around(sides, address_of(caller, to)));
}

static bool changes_subject(const struct update *update) {
  return update->subject != TC_NONE && !(update->subject_link->type->flags & TC_TARGET_IS_CONST);
}

static bool is_handed_over(struct tc_caller *caller, const struct update *update,
                           uintptr_t address) {
  struct tc_sides *sides = caller->sides;
  const struct tc_block *block = tc_block_around(sides, address);
  if (!block || (uintptr_t)block->address != address || tc_note_of(sides, block)->is_callers)
    return false;
  tc_begin_marking(sizeof(void *));
  tc_mark_from_variables(sides);
  if (update->subject != TC_NONE)
    tc_mark_from(sides, address_of(caller, update->subject));
  return !tc_is_marked(sides, block);
}

/* Adds the result as an object. It may replace the subject, as in `tree = insert(tree, key)` and
 * `text = append(text, more)`. */
static void read_result(struct tc_caller *caller, const struct update *update) {
  struct tc_sides *sides = caller->sides;
  const struct tc_type *handle[TC_SIDES] = {tc_target_of(tc_signature(sides, TC_OLD)),
                                            tc_target_of(tc_signature(sides, TC_NEW))};
  if (sides->callable->flags & TC_RETURNS_BLOCK &&
      !is_handed_over(caller, update, caller->stock.result[tc_first_side()])) {
    set_aside(sides, caller->stock.result);
    return;
  }
  int result = add_object(caller, update, caller->stock.result, NULL, handle);
  update->turn->result = (int16_t)result;
  if (result == TC_NONE || result == update->subject || !changes_subject(update) ||
      object_at(caller, result)->kind != object_at(caller, update->subject)->kind ||
      object_at(caller, update->subject)->is_counted)
    return;
  bool takes_over =
      leads_to(caller, result, update->subject) &&
      (!leads_to(caller, update->subject, result) || update->subject_link->member->uses & TC_KEPT);
  if (takes_over || is_freed_on_any_side(sides, object_at(caller, update->subject)) ||
      address_of(caller, result) == address_of(caller, update->subject) ||
      object_at(caller, result)->is_callers)
    supersede(caller, update->subject);
}

static bool is_inner_pointer(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  return block && address != (uintptr_t)block->address;
}

static void note_holders(struct tc_caller *caller, const struct update *update) {
  struct tc_sides *sides = caller->sides;
  bool has_others = false;
  for (size_t i = 0; i < caller->stock.count; i++)
    has_others |= (int)i != update->subject && object_at(caller, (int)i)->is_live &&
                  (was_passed(update, (int)i) || (int)i == update->turn->result ||
                   object_at(caller, (int)i)->call == sides->call);
  if (!has_others || update->subject == TC_NONE || !object_at(caller, update->subject)->is_live)
    return;
  tc_begin_marking(sizeof(void *));
  tc_mark_from(sides, address_of(caller, update->subject));
  for (int i = 0; i < (int)caller->stock.count; i++) {
    struct tc_object *object = object_at(caller, i);
    bool is_new = object->call == sides->call && !object->is_callers;
    bool is_behind = tc_is_marked(sides, tc_block_around(sides, address_of(caller, i)));
    if (!object->is_live || tc_is_within(&caller->stock, update->subject, i))
      continue;
    if (is_behind && object->holder == TC_NONE && (is_new || was_passed(update, i)))
      object->holder = (int16_t)update->subject;
    else if (!is_behind && object->holder != TC_NONE &&
             tc_is_within(&caller->stock, i, update->subject) &&
             (was_passed(update, i) || i == update->turn->result))
      object->holder = TC_NONE, object->is_borrowed = object->is_fleeting = false;
    if (is_new && is_behind) {
      const struct tc_type *result = tc_target_of(tc_signature(sides, TC_NEW));
      object->is_borrowed = true;
      object->is_fleeting |= is_inner_pointer(sides, object->address[TC_NEW]) ||
                             is_inner_pointer(sides, address_of(caller, i)) ||
                             (i == update->turn->result && result->flags & TC_TARGET_IS_CONST);
    }
  }
}

static void retire_dependants(struct tc_caller *caller, const struct update *update) {
  for (int i = 0; i < (int)caller->stock.count; i++) {
    struct tc_object *object = object_at(caller, i);
    bool source_changed = object->is_fleeting && object->source != TC_NONE &&
                          (!object_at(caller, object->source)->is_live ||
                           (changes_subject(update) && object->source == update->subject));
    if ((source_changed && object->call != caller->sides->call && !was_passed(update, i)) ||
        (object->holder != TC_NONE && object_at(caller, object->holder)->is_ended &&
         (object->is_borrowed || !object->is_counted)))
      object->is_live = false;
  }
}

/* Retires the objects that point to a block which this call freed. The call's own arguments stay,
 * since it should have kept them valid. The exception is a caller's struct that was passed alone to
 * a function without a result, as in `clear(&list)`: that counts as its destructor. */
static void retire_dangling_objects(struct tc_caller *caller, const struct update *update) {
  struct tc_sides *sides = caller->sides;
  tc_begin_marking(sizeof(void *));
  for (int i = 0; i < (int)caller->stock.count; i++)
    if (object_at(caller, i)->is_live)
      tc_mark_from(sides, address_of(caller, i));
  if (!tc_met_newly_freed())
    return;
  bool takes_only_subject =
      tc_signature(sides, TC_NEW)->member_count == 1 && !tc_target_of(tc_signature(sides, TC_NEW));
  for (int i = 0; i < (int)caller->stock.count; i++) {
    struct tc_object *object = object_at(caller, i);
    bool is_exempt = was_passed(update, i) ? !(object->is_callers && takes_only_subject)
                                           : object->call == sides->call;
    /* If the subject is reference-counted, other objects should hold references of their own. So
     * they stay, unless they hold the subject, or are borrowed or fleeting. */
    is_exempt |= update->subject != TC_NONE && object_at(caller, update->subject)->is_counted &&
                 !tc_is_within(&caller->stock, update->subject, i) && !object->is_fleeting &&
                 !object->is_borrowed;
    if (!object->is_live || is_exempt || object->kind == TC_ITEM_KIND)
      continue;
    tc_begin_marking(sizeof(void *));
    tc_mark_from(sides, address_of(caller, i));
    object->is_live = !tc_met_newly_freed();
  }
}

/* Notes which objects the project's variables lead to. To free one while they still do is the
 * caller's mistake. */
static void note_stored_objects(struct tc_caller *caller, const struct update *update) {
  struct tc_sides *sides = caller->sides;
  bool matters = false;
  for (size_t i = 0; i < update->decoded->link_count; i++)
    matters |= object_of_link(update, i) != TC_NONE &&
               (update->decoded->links[i]->member->uses & TC_KEPT ||
                object_at(caller, object_of_link(update, i))->is_stored);
  if (!matters)
    return;
  tc_begin_marking(sizeof(void *));
  tc_mark_from_variables(sides);
  for (size_t i = 0; i < update->decoded->link_count; i++) {
    int index = object_of_link(update, i);
    if (index == TC_NONE)
      continue;
    bool is_stored = tc_is_marked(sides, tc_block_around(sides, address_of(caller, index)));
    caller->is_misused |=
        is_stored && object_at(caller, index)->is_stored && object_at(caller, index)->was_freed;
    object_at(caller, index)->is_stored = is_stored;
  }
}

static bool note_frees(const struct tc_sides *sides, bool are_past) {
  const struct tc_heap *heap = &sides->thread->heap;
  bool has_freed = false;
  for (size_t i = 0; i < heap->blocks.count; i++) {
    const struct tc_block *block = &tc_heap_blocks(heap)[i];
    if (!tc_is_held(block) && !tc_note_of(sides, block)->was_freed) {
      has_freed = true;
      tc_note_of(sides, block)->was_freed = are_past;
    }
  }
  return has_freed;
}

void tc_update_objects(struct tc_caller *caller, const struct tc_decoded *decoded) {
  struct tc_sides *sides = caller->sides;
  struct update update = {decoded, &caller->stock.turns[sides->call], TC_NONE, NULL, false};
  if (caller->stock.count == 0 && !sides->callable->makes)
    return;
  for (size_t i = decoded->link_count; i-- > 0;) {
    if (object_of_link(&update, i) != TC_NONE && decoded->links[i]->member->role != TC_ITEM) {
      update.subject = object_of_link(&update, i);
      update.subject_link = decoded->links[i];
    }
  }
  static size_t releases;
  update.has_freed = releases != sides->thread->heap.releases && note_frees(sides, false);
  releases = sides->thread->heap.releases;
  admit_callers_objects(caller, &update);
  retire_freed_objects(caller, &update);
  read_slots(caller, &update);
  if (sides->callable->result_kind)
    read_result(caller, &update);
  if (update.subject == TC_NONE && update.turn->result != TC_NONE)
    update.subject = update.turn->result; /* a constructor may take its arguments in */
  note_holders(caller, &update);
  update.subject = update.subject_link ? update.subject : TC_NONE;
  retire_dependants(caller, &update);
  note_stored_objects(caller, &update);
  if (update.has_freed) {
    retire_dangling_objects(caller, &update);
    note_frees(sides, true);
  }
}

void tc_recall_objects(struct tc_caller *caller, const struct tc_decoded *decoded) {
  const struct tc_turn *turn = &caller->stock.turns[caller->sides->call];
  for (size_t i = 0; i < decoded->link_count; i++)
    if (turn->made[i] != TC_NONE)
      object_at(caller, turn->made[i])->address[TC_NEW] =
          *(const uintptr_t *)caller->stock.slots[i][TC_NEW];
  if (turn->result != TC_NONE)
    object_at(caller, turn->result)->address[TC_NEW] = caller->stock.result[TC_NEW];
}
