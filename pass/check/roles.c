/* Gives a role to each parameter of an entry, and to each field of the values that are generated
 * for it. Failing that, says why the worker cannot call the function, and what the user can do. */
#include "caller.h"

#include <string.h>

/* FILES is a bit in `takes`. Functions that take files can affect each other through them, like
 * those that take one kind of object. */
enum { DEEPEST_VALUE = 8, FILES = 1 };

/* In this file, to "cast" is to assign a role, and has nothing to do with C's casts. */
struct casting {
  struct check *check;
  struct entry *entry;
  const char *lack; /* why a parameter cannot be generated; completes "it needs ..." */
};

static bool fail(struct casting *casting, const char *lack) {
  casting->lack = casting->lack ? casting->lack : lack;
  return false;
}

static bool cast_members(struct casting *casting, const struct tc_type *owner, int depth);

static bool cast_value(struct casting *casting, const struct tc_type *type, int depth) {
  if (!type)
    return fail(casting, "an array of void pointers");
  if (depth > DEEPEST_VALUE || type->size > TC_LARGEST_OBJECT)
    return fail(casting, "a value that is too large or too deep");
  switch (type->kind) {
  case TC_POINTER:
  case TC_ARRAY:
    if (depth > 0 && is_pointer(type) && kind_of_type(casting->check, tc_target_of(type)))
      return fail(casting, "an array of objects");
    return cast_value(casting, tc_target_of(type), depth + 1);
  case TC_STRUCT:
    if (tc_has_open_end(type) && type_of(type, type->member_count - 1)->size == 0)
      return fail(casting, "a struct with a flexible array, which no public function makes");
    return cast_members(casting, type, depth + 1);
  case TC_UNION:
    return !(type->flags & TC_HOLDS_POINTERS) || fail(casting, "a union that holds pointers");
  case TC_OPAQUE:
    return fail(casting, "an object that no public function makes");
  case TC_IGNORED:
    return fail(casting, "an object of libc");
  case TC_FUNCTION:
    return fail(casting, "an array of callbacks");
  default:
    return true;
  }
}

static void give_object(struct casting *casting, struct tc_member *member, enum tc_role role,
                        const struct kind *kind) {
  member->role = role == TC_OBJECT && kind->is_zeroed ? TC_ZEROED : role;
  member->variety = kind->number;
  member->uses |= kind->is_counted ? TC_IS_COUNTED : 0;

  casting->entry->takes |= 1ul << kind->number;
  casting->entry->needs |= (uint64_t)(member->role == TC_OBJECT) << kind->number;
  casting->entry->makes |= (uint64_t)(member->role != TC_OBJECT) << kind->number;
}

static bool is_image(const struct tc_type *owner, uint32_t index) {
  unsigned dimensions = 0;
  for (uint32_t i = 0; i < owner->member_count; i++)
    dimensions += is_count(type_of(owner, i)) && is_dimension(owner, i);
  return dimensions > 1 && !is_context(owner, index);
}

static bool cast_pointer(struct casting *casting, const struct tc_type *owner, uint32_t index,
                         int depth) {
  struct tc_member *member = member_at(owner, index);
  const struct tc_type *target = tc_target_of(type_of(owner, index));
  const struct kind *kind = owner->kind == TC_STRUCT ? kind_of_type(casting->check, target) : NULL;
  int length = length_of(owner, index);
  if (is_kind(target, TC_FUNCTION)) {
    assign_callback_style(owner, index);
    return can_generate_callback(target) ||
           fail(casting, "a callback that takes or returns a struct, or has too many parameters");
  }
  if (is_kind(target, TC_IGNORED) && strcmp(tc_name_at(&target->name), "_IO_FILE") == 0) {
    member->role = TC_STREAM;
    casting->entry->takes |= FILES;
  } else if (kind && target != owner) {
    give_object(casting, member, TC_OBJECT, kind);
  } else if (is_generable_list_link(owner, index)) {
    member->role = TC_LINK;
  } else if (target == owner) {
    return fail(casting, "a linked structure that no public function makes");
  } else if (length >= 0) {
    member->length = length + 1;
    member_at(owner, length)->role = is_end_pointer(owner, length) ? TC_END : TC_LENGTH;
    return !target || cast_value(casting, target, depth + 1);
  } else if (!target) {
    member->role = is_image(owner, index) ? TC_GENERATED : TC_ITEM;
  } else if (is_kind(target, TC_CHAR) && member->uses & TC_OPENED) {
    member->role = TC_PATH;
    casting->entry->takes |= FILES;
  } else if (is_void_pointer(target) && !(member->uses & TC_INDEXED)) {
    member->role = TC_SLOT;
  } else {
    return cast_value(casting, target, depth + 1);
  }
  return true;
}

static bool cast_member(struct casting *casting, const struct tc_type *owner, uint32_t index,
                        int depth) {
  struct tc_member *member = member_at(owner, index);
  const struct tc_type *type = type_of(owner, index);
  if (is_end_pointer(owner, index) && member->role == TC_END)
    return true;
  if (is_pointer(type))
    return cast_pointer(casting, owner, index, depth);
  if (is_element_size(owner, index))
    member->role = TC_ELEMENT_SIZE;
  else if (is_count(type) && is_dimension(owner, index))
    member->role = TC_DIMENSION;
  return cast_value(casting, type, depth);
}

static bool cast_members(struct casting *casting, const struct tc_type *owner, int depth) {
  for (uint32_t i = 0; i < owner->member_count; i++)
    if (!cast_member(casting, owner, i, depth))
      return false;
  return true;
}

static bool is_caller_allocated(const struct check *check, const struct kind *kind) {
  bool has_headers = json_is_array(json_object_get(check->plan, "header_names"));
  return kind->type && kind->type->size <= (size_t)TC_LARGEST_OBJECT << 4 &&
         !(kind->type->flags & TC_IS_PRIVATE && (has_headers || kind->is_constructed));
}

/* Casts an array of objects with a length. Returns false for one that the function only fills in,
 * since the caller has no objects to put there. */
static bool cast_objects(struct casting *casting, uint32_t index, const struct kind *kind) {
  const struct tc_type *signature = signature_of(casting->check, casting->entry, TC_NEW);
  struct tc_member *member = member_at(signature, index);
  int length = length_of(signature, index);
  if (!(member->uses & TC_READ) || !is_count(type_of(signature, length)) || kind->is_zeroed)
    return false;
  /* These uses apply to the array, not to the objects in it. */
  member->uses &= ~(TC_TESTED_FOR_NULL | TC_KEPT | TC_FREED);
  member->length = length + 1;
  member_at(signature, length)->role = TC_LENGTH;
  give_object(casting, member, TC_OBJECT, kind);
  return true;
}

/* Returns false if the parameter is to be generated after all. */
static bool cast_object(struct casting *casting, uint32_t index, const struct kind *kind) {
  struct entry *entry = casting->entry;
  const struct tc_type *signature = signature_of(casting->check, entry, TC_NEW);
  const struct tc_type *type = type_of(signature, index);
  struct tc_member *member = member_at(signature, index);
  bool is_array = member->uses & TC_INDEXED && length_of(signature, index) >= 0;
  if (points_to(type, TC_POINTER)) {
    if (is_array)
      return cast_objects(casting, index, kind);
    give_object(casting, member, TC_SLOT, kind);
  } else if (is_array && kind->type && (is_plain_value(kind->type) || kind->is_zeroed) &&
             !kind->is_constructed) {
    return false;
  } else if (initialises(entry, signature, index) && is_caller_allocated(casting->check, kind)) {
    give_object(casting, member, TC_STORAGE, kind);
    entry->flags |=
        sign_of_failure(casting->check, revision_of(casting->check, entry->symbol, TC_OLD), member);
  } else {
    give_object(casting, member, TC_OBJECT, kind);
  }
  return true;
}

static bool is_object(const struct tc_member *member) {
  return member->role == TC_OBJECT || member->role == TC_ZEROED ||
         (member->role == TC_SLOT && member->variety);
}

/* Marks the objects that the function destroys, retains or takes out of another. A destructor takes
 * only objects and then callbacks, and ends the last object: pool_free(pool, item) ends the item.
 */
static void note_ownership(struct entry *entry, const struct tc_type *signature) {
  const char *name = entry->symbol->source_name;
  uint32_t count = signature->member_count;
  unsigned objects = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct tc_member *member = member_at(signature, i);
    if (!is_object(member))
      continue;
    bool rest_are_callbacks = true;
    for (uint32_t later = i + 1; later < count; later++)
      rest_are_callbacks &= member_at(signature, later)->role == TC_CALLBACK;
    if (decide((struct evidence){
            .code = no_if(i != objects || !rest_are_callbacks),
            .name = yes_if(name_suggests(name, HINT_DESTRUCTOR)),
        })) {
      member->uses |= TC_ENDS_OBJECT;
      entry->needs |= (uint64_t)(member->role == TC_SLOT) << member->variety;
      entry->makes &= ~((uint64_t)(member->role == TC_SLOT) << member->variety);
    }
    member->uses |= count == 1 && name_suggests(name, HINT_ADDS_REFERENCE) ? TC_ADDS_REFERENCE : 0;
    /* A last argument that the function stores is being put in, whatever the name says. */
    if (objects == 1 && decide((struct evidence){
                            .code = no_if(member->uses & TC_KEPT && i + 1 == count),
                            .name = yes_if(name_suggests(name, HINT_TAKES_OUT)),
                        }))
      member->uses |= TC_TAKES_OUT;
    objects++;
  }
  entry->flags |= name_suggests(name, HINT_MAKES_CURSOR) ? TC_MAKES_CURSOR : 0;
}

/* As in `head = list_push(head, 1)`, where the empty list is a null pointer. */
static void allow_empty_list(struct entry *entry, const struct tc_type *signature,
                             const struct kind *kind) {
  struct tc_member *first = signature->member_count ? member_at(signature, 0) : NULL;
  if (!is_list_node(kind->type) || kind->is_constructed || !first || first->role != TC_OBJECT ||
      first->variety != kind->number || !(first->uses & (TC_TESTED_FOR_NULL | TC_KEPT)))
    return;
  first->uses |= TC_TESTED_FOR_NULL;
  entry->needs &= ~(1ul << kind->number);
}

static bool can_share_values(const struct tc_type *before, const struct tc_type *now);

/* Both sides call the same generated callback, so they must pass its arguments and read its answer
 * alike. */
static bool can_share_callback(const struct tc_type *old, const struct tc_type *new) {
  bool fits = old->member_count == new->member_count &&
              !(is_kind(tc_target_of(new), TC_ENUM) &&
                tc_type_fit(tc_target_of(old), tc_target_of(new), TC_SHALLOW) == TC_DOES_NOT_FIT);
  for (uint32_t i = 0; fits && i < new->member_count; i++)
    fits = tc_type_fit(type_of(old, i), type_of(new, i), TC_SHALLOW) != TC_DOES_NOT_FIT;
  return fits;
}

static bool can_share_member(const struct tc_member *old, const struct tc_member *new) {
  const struct tc_type *before = old ? tc_type_of(old) : NULL;
  const struct tc_type *now = tc_type_of(new);
  switch (before ? new->role : TC_GENERATED) {
  case TC_CALLBACK:
    return points_to(before, TC_FUNCTION) &&
           can_share_callback(tc_target_of(before), tc_target_of(now));
  case TC_STORAGE:
    return points_to(before, TC_STRUCT);
  case TC_OBJECT:
  case TC_ZEROED:
  case TC_SLOT:
  case TC_ITEM:
  case TC_STREAM:
  case TC_LINK:
  case TC_CONSTANT:
    return before->kind == now->kind;
  default:
    return before && can_share_values(before, now);
  }
}

/* The new type must be one that can be generated, which keeps the recursion finite. */
static bool can_share_values(const struct tc_type *before, const struct tc_type *now) {
  if (!before || !now)
    return (!before || before->size == 1) && (!now || now->size == 1);
  if (tc_is_integer(before) && tc_is_integer(now))
    return before->size == now->size;
  if (before->kind != now->kind)
    return false;
  if (now->kind == TC_POINTER)
    return can_share_values(tc_target_of(before), tc_target_of(now));
  if (now->kind == TC_ARRAY)
    return before->size / tc_target_of(before)->size == now->size / tc_target_of(now)->size &&
           can_share_values(tc_target_of(before), tc_target_of(now));
  if (now->kind != TC_STRUCT)
    return before->size == now->size;
  for (uint32_t i = 0; i < now->member_count; i++)
    if (!can_share_member(tc_counterpart_of(before, now, i), member_at(now, i)))
      return false;
  return before->member_count == now->member_count;
}

static bool signatures_fit(const struct tc_type *old, const struct tc_type *new) {
  bool fits = old->member_count == new->member_count && !tc_target_of(old) == !tc_target_of(new);
  for (uint32_t i = 0; fits && i < new->member_count; i++)
    fits = can_share_member(member_at(old, i), member_at(new, i));
  return fits;
}

static bool ends_in_string(const struct tc_type *signature) {
  uint32_t last = signature->member_count - 1;
  return signature->member_count && points_to(type_of(signature, last), TC_CHAR) &&
         type_of(signature, last)->flags & TC_TARGET_IS_CONST &&
         member_at(signature, last)->role == TC_GENERATED && !member_at(signature, last)->length;
}

static const char *outward_obstacle(const struct check *check, const struct entry *entry) {
  const struct ir *ir = &check->twin.ir;
  uint32_t count = signature_of(check, entry, TC_NEW)->member_count;
  LLVMValueRef function = entry->symbol->value;
  unsigned hidden = result_in_memory(ir, function) > 0;
  if (!revision_of(check, entry->symbol, TC_OLD))
    return "the old revision has no function of that name";
  if (is_variadic(entry->symbol) != is_variadic(revision_of(check, entry->symbol, TC_OLD)))
    return "only one revision takes variable arguments; call it from a --harness that builds with "
           "both";
  for (int side = 0; is_variadic(entry->symbol) && side < TC_SIDES; side++)
    if (fate_of_list(revision_of(check, entry->symbol, side)) == LIST_ESCAPES)
      return "its variable arguments are read outside the project, and not by printf; call it from "
             "a --harness, or use twincall run";
  if (count > TC_MOST_PARAMETERS || LLVMCountParams(function) > TC_FRAME_BYTES / 16 ||
      (count == 0 && LLVMCountParams(function) > hidden) ||
      result_size(ir, function) > (hidden ? TC_LARGEST_OBJECT : TC_RESULT_BYTES))
    return "its arguments or result are too many or too large; use twincall run";
  return NULL;
}

/* If the parameter can take a public constant such as &sha256_desc, offers those as well. They are
 * all that it gets (TC_CONSTANT) if no such struct can be made or generated. */
static bool cast_parameter(struct casting *casting, uint32_t index) {
  struct entry *entry = casting->entry;
  const struct tc_type *signature = signature_of(casting->check, entry, TC_NEW);
  struct tc_member *member = member_at(signature, index);
  const struct kind *kind = kind_of_part(casting->check, entry, (int)index);
  const struct entry before = *entry;
  bool is_cast =
      (kind && cast_object(casting, index, kind)) || cast_member(casting, signature, index, 0);
  bool is_made = kind && (kind->is_returned || kind->is_initialised || kind->is_returned_by_value ||
                          kind->is_zeroed);
  if (is_made || member->length ||
      !offer_descriptors(casting->check, entry, type_of(signature, index)))
    return is_cast;
  member->flags |= TC_MEMBER_HAS_DESCRIPTORS;
  if (!is_cast || kind || entry->takes != before.takes) {
    member->role = TC_CONSTANT;
    *entry = before;
    casting->lack = NULL;
  }
  return true;
}

static char *cast_parameters(struct check *check, struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  struct casting casting = {check, entry, NULL};
  for (uint32_t i = 0; i < signature->member_count; i++) {
    if (!cast_parameter(&casting, i))
      return g_strdup_printf("its parameter %s (%s) needs %s; call it from a --harness, or use "
                             "twincall run",
                             name_of(signature, i), spelling_of(signature, i), casting.lack);
  }
  return NULL;
}

void mark_hidden_handles(const struct check *check, struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  for (int i = -1; i < (int)signature->member_count; i++) {
    const struct kind *kind = kind_of_part(check, entry, i);
    if (kind && strcmp(kind->name, BLOCK_KIND) == 0)
      entry->flags |= i < 0 ? TC_RETURNS_BLOCK : 0;
    else if (kind && !kind->type && i < 0)
      entry->flags |= TC_HIDES_RESULT;
    else if (kind && !kind->type)
      member_at(signature, i)->uses |= TC_IS_HIDDEN;
  }
}

void assign_roles(struct check *check, struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  const char *obstacle = outward_obstacle(check, entry);
  entry->obstacle = obstacle ? g_strdup(obstacle) : cast_parameters(check, entry);
  if (entry->obstacle)
    return;
  if (!signatures_fit(signature_of(check, entry, TC_OLD), signature)) {
    entry->obstacle = g_strdup("its signature changed, so no one call fits both revisions; call it "
                               "from a --harness that builds with both");
    return;
  }
  entry->flags |= is_variadic(entry->symbol) ? TC_IS_VARIADIC : 0;
  if (is_variadic(entry->symbol) && ends_in_string(signature) &&
      fate_of_list(revision_of(check, entry->symbol, TC_OLD)) == LIST_IS_FOR_PRINTF)
    member_at(signature, signature->member_count - 1)->role = TC_FORMAT;
  note_ownership(entry, signature);
  note_manners(check, entry);
  mark_hidden_handles(check, entry);
  const struct kind *kind = kind_of_part(check, entry, -1);
  if (kind && !points_to(tc_target_of(signature), TC_POINTER)) {
    entry->result_kind = kind->number;
    entry->makes |= 1ul << kind->number;

    allow_empty_list(entry, signature, kind);
  }
}

static uint64_t kinds_that_can_be_made(const struct check *check, bool allows_help) {
  uint64_t made = 0;
  for (uint64_t before = 1; before != made;) {
    before = made;
    FOR_EACH (const struct entry *, entry, check->entries)
      if (!entry->obstacle && !(entry->needs & ~(allows_help ? made : 0)))
        made |= entry->makes;
  }
  return made;
}

static const char *name_of_kind(const struct check *check, unsigned number) {
  GHashTableIter kinds;
  const struct kind *kind;
  g_hash_table_iter_init(&kinds, check->kinds);
  while (g_hash_table_iter_next(&kinds, NULL, (void **)&kind))
    if (kind->number == number)
      return kind->name;
  return "";
}

void check_supply_of_objects(struct check *check) {
  uint64_t made = kinds_that_can_be_made(check, true);
  uint64_t made_alone = kinds_that_can_be_made(check, false);
  FOR_EACH (struct entry *, entry, check->entries) {
    const struct tc_type *signature = signature_of(check, entry, TC_NEW);
    for (uint32_t i = 0; i < signature->member_count; i++)
      if (is_object(member_at(signature, i)) &&
          !(made_alone >> member_at(signature, i)->variety & 1))
        member_at(signature, i)->uses |= TC_MAY_BE_HELD;
    if (!entry->obstacle && entry->needs & ~made)
      entry->obstacle = g_strdup_printf(
          "it needs a %s, and no public function that both revisions have can make one; add the "
          "source of its constructor, or call it from a --harness",
          name_of_kind(check, __builtin_ctzl(entry->needs & ~made)));
  }
}
