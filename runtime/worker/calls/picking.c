/* Chooses the objects for a call among those that a careful caller could pass: alive, distinct,
 * and not part of something else where the call would free them or take them in. */
#include "calls.h"

struct picker {
  struct tc_caller *caller; /* NULL while it only foresees */
  struct tc_stock *stock;
  size_t call;
  const struct tc_decoded *decoded;
  struct tc_turn *turn;
  int subject; /* the call's first object */
};

bool tc_is_within(const struct tc_stock *stock, int object, int ancestor) {
  for (size_t depth = 0; object != TC_NONE && depth < stock->count; depth++) {
    if (object == ancestor)
      return true;
    object = stock->objects[object].holder;
  }
  return false;
}

static bool is_read_only(const struct tc_value *value) {
  return value->type->flags & TC_TARGET_IS_CONST && !(value->member->uses & TC_KEPT);
}

static bool may_share(const struct tc_value *earlier, const struct tc_value *value) {
  const unsigned unfit = TC_KEPT | TC_FREED | TC_ENDS_OBJECT | TC_TAKES_OUT;
  if (is_read_only(earlier) && is_read_only(value))
    return true;
  return value->choices >> TC_MODE_SHIFT == TC_SHARING_MODE && !tc_is_single() &&
         (is_read_only(earlier) || is_read_only(value)) && earlier->member->role != TC_STORAGE &&
         !((earlier->member->uses | value->member->uses) & unfit);
}

static bool is_taken(const struct picker *picker, const struct tc_value *value, int index) {
  for (size_t i = 0; i < value->link; i++) {
    const struct tc_value *earlier = picker->decoded->links[i];
    if (tc_is_object_role(earlier->member) && picker->turn->given[i] == index &&
        !may_share(earlier, value))
      return true;
  }
  return false;
}

bool tc_shares_object(const struct tc_decoded *decoded, const struct tc_turn *turn) {
  for (size_t i = 1; i < decoded->link_count; i++)
    for (size_t j = 0; j < i; j++)
      if (tc_is_object_role(decoded->links[i]->member) &&
          tc_is_object_role(decoded->links[j]->member) && turn->given[i] != TC_NONE &&
          turn->given[i] == turn->given[j] &&
          !(is_read_only(decoded->links[i]) && is_read_only(decoded->links[j])))
        return true;
  return false;
}

static bool is_last_to_be_kept(const struct picker *picker, const struct tc_value *value) {
  for (size_t i = value->link + 1; i < picker->decoded->link_count; i++) {
    const struct tc_member *later = picker->decoded->links[i]->member;
    if (later->role == value->member->role && later->variety == value->member->variety &&
        later->uses & TC_KEPT)
      return false;
  }
  return value->member->uses & TC_KEPT;
}

static bool may_be_passed(const struct picker *picker, const struct tc_value *value, int index) {
  const struct tc_object *object = &picker->stock->objects[index];
  unsigned uses = value->member->uses;
  bool is_held = object->holder != TC_NONE;
  if (!object->is_live || object->kind != value->member->variety || is_taken(picker, value, index))
    return false;
  if (object->kind == TC_ITEM_KIND)
    return !(uses & (TC_KEPT | TC_FREED)) || !(is_held || object->is_stored);
  if (picker->subject == TC_NONE)
    return !(uses & (TC_ENDS_OBJECT | TC_FREED)) || !is_held || uses & TC_MAY_BE_HELD ||
           (uses & TC_IS_COUNTED && !object->is_borrowed && !object->extra_references);
  if (uses & TC_TAKES_OUT)
    return object->holder == picker->subject;
  if (is_read_only(value))
    return true;
  if (tc_is_within(picker->stock, picker->subject, index))
    return false;
  if (is_last_to_be_kept(picker, value) && !(uses & TC_MAY_BE_HELD))
    return !is_held;
  return is_held ? tc_is_within(picker->stock, index, picker->subject)
                 : !(uses & TC_KEPT && !is_last_to_be_kept(picker, value));
}

/* Even selectors count from the oldest for the first object, and from the newest for the others. */
static int pick(const struct picker *picker, const struct tc_value *value) {
  int16_t candidates[TC_MOST_OBJECTS];
  size_t count = 0;
  for (size_t i = 0; i < picker->stock->count; i++)
    if (may_be_passed(picker, value, (int)i))
      candidates[count++] = (int16_t)i;
  if (count == 0)
    return TC_NONE;
  size_t selector = value->choices & TC_SELECTOR_BITS;
  bool from_oldest = (selector % 2 == 0) == (picker->subject == TC_NONE);
  return candidates[from_oldest ? selector / 2 % count : count - 1 - selector / 2 % count];
}

static int add_callers_object(const struct picker *picker, const struct tc_value *value) {
  if (picker->stock->count == TC_MOST_OBJECTS)
    return TC_NONE;
  picker->stock->objects[picker->stock->count] = (struct tc_object){.origin = value->member,
                                                                    .kind = value->member->variety,
                                                                    .call = picker->call,
                                                                    .holder = TC_NONE,
                                                                    .source = TC_NONE,
                                                                    .is_callers = true};
  return (int)picker->stock->count++;
}

static int pick_file(const struct picker *picker, const struct tc_value *value) {
  if (!tc_makes_file(value) && (value->choices & TC_PATH_BITS) == TC_BAD_PATH)
    return TC_NONE;
  bool is_earlier = !tc_makes_file(value) && picker->stock->files > 0 && value->choices % 2 == 0;
  picker->stock->reuses_file |= is_earlier;
  return (int)(is_earlier ? (value->choices & TC_SELECTOR_BITS) / 2 % picker->stock->files
                          : picker->stock->files++);
}

/* Returns false if there is nothing that could be passed. */
static bool pick_link(const struct picker *picker, const struct tc_value *value, int *given) {
  const struct tc_member *member = value->member;
  bool wants_other = value->choices >> TC_MODE_SHIFT >= TC_OTHER_MODE;
  bool is_needed = picker->decoded->callable->needs >> member->variety & 1;
  switch (member->role) {
  case TC_OBJECT:
    *given = pick(picker, value);
    return *given != TC_NONE || !is_needed;
  case TC_SLOT:
    *given = member->variety && member->uses & TC_READ && (is_needed || !wants_other)
                 ? pick(picker, value)
                 : TC_NONE;
    return *given != TC_NONE || !is_needed;
  case TC_ZEROED:
  case TC_ITEM:
  case TC_STORAGE:
    *given = member->role != TC_STORAGE &&
                     wants_other == (member->role == TC_ITEM ||
                                     (member->uses & TC_KEPT && picker->subject != TC_NONE))
                 ? pick(picker, value)
                 : TC_NONE;
    *given = *given == TC_NONE ? add_callers_object(picker, value) : *given;
    return *given != TC_NONE;
  case TC_CALLBACK:
    *given = tc_add_callback(picker->caller->sides, value);
    return *given != TC_NONE;
  default:
    *given = pick_file(picker, value);
    return true;
  }
}

static bool give(struct picker *picker, const struct tc_value *link) {
  int given = TC_NONE;
  bool is_possible = pick_link(picker, link, &given);
  picker->turn->given[link->link] = (int16_t)given;
  picker->turn->made[link->link] = TC_NONE;
  if (picker->subject == TC_NONE && tc_is_object_role(link->member) &&
      link->member->role != TC_ITEM)
    picker->subject = given;
  return is_possible;
}

bool tc_pick_links(struct tc_caller *caller, const struct tc_decoded *decoded) {
  struct tc_stock *stock = &caller->stock;
  struct tc_turn *turn = &stock->turns[caller->sides->call];
  struct picker picker = {caller, stock, caller->sides->call, decoded, turn, TC_NONE};
  size_t count = stock->count;
  turn->is_skipped = turn->is_caught = false;
  turn->result = TC_NONE;
  turn->freed_parameters = turn->freed_afterwards = turn->reading_count = 0;
  for (size_t i = 0; i < decoded->link_count && !turn->is_skipped; i++)
    turn->is_skipped = !give(&picker, decoded->links[i]);
  if (turn->is_skipped)
    stock->count = count;
  else if (decoded->element_size)
    stock->element_size = decoded->element_size;
  return !turn->is_skipped;
}

bool tc_foresee_object(struct tc_stock *stock, const struct tc_decoded *decoded, size_t call,
                       size_t link, int *given) {
  struct tc_turn turn = {0};
  struct picker picker = {NULL, stock, call, decoded, &turn, TC_NONE};
  const size_t count = stock->count;
  bool is_possible = true;
  for (size_t i = 0; i <= link && is_possible; i++)
    is_possible = !tc_is_object_role(decoded->links[i]->member) || give(&picker, decoded->links[i]);
  stock->count = count;
  *given = (size_t)turn.given[link] < count ? turn.given[link] : TC_NONE;
  return is_possible;
}

bool tc_came_from(const struct tc_stock *stock, int object, size_t call) {
  const struct tc_turn *turn = &stock->turns[call];
  return stock->objects[object].call == call || (!turn->is_skipped && turn->result == object);
}

const char *tc_origin_of(const struct tc_object *object) {
  return object->origin ? tc_name_at(&object->origin->name) : "return";
}

size_t tc_rank_of(const struct tc_stock *stock, int object) {
  const struct tc_object *own = &stock->objects[object];
  size_t rank = 0;
  for (const struct tc_object *other = stock->objects; other < own; other++)
    rank += other->call == own->call && tc_is_same_name(tc_origin_of(other), tc_origin_of(own));
  return rank;
}
