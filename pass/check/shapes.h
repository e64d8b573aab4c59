/* What parameters and fields mean, as far as their types, names and uses tell. */
#ifndef TWINCALL_SHAPES_H
#define TWINCALL_SHAPES_H

#include "check.h"
#include "evidence.h"
#include "hints.h"

/* Drops the const: the plugin built the type table, and writes the roles into it. */
static inline struct tc_member *member_at(const struct tc_type *owner, uint32_t index) {
  return (struct tc_member *)&tc_members_of(owner)[index];
}

static inline const char *name_of(const struct tc_type *owner, uint32_t index) {
  return tc_name_at(&member_at(owner, index)->name);
}

static inline bool member_suggests(const struct tc_type *owner, uint32_t index, enum hint hint) {
  return name_suggests(name_of(owner, index), hint);
}

static inline const char *spelling_of(const struct tc_type *owner, uint32_t index) {
  return tc_name_at(&member_at(owner, index)->spelling);
}

static inline const struct tc_type *type_of(const struct tc_type *owner, uint32_t index) {
  return tc_type_of(member_at(owner, index));
}

static inline bool is_kind(const struct tc_type *type, enum tc_type_kind kind) {
  return type && type->kind == kind;
}

static inline bool is_pointer(const struct tc_type *type) {
  return is_kind(type, TC_POINTER);
}

static inline bool is_void_pointer(const struct tc_type *type) {
  return is_pointer(type) && !tc_target_of(type);
}

static inline bool points_to(const struct tc_type *type, enum tc_type_kind kind) {
  return is_pointer(type) && is_kind(tc_target_of(type), kind);
}

static inline bool is_count(const struct tc_type *type) {
  return is_kind(type, TC_SIGNED) || is_kind(type, TC_UNSIGNED);
}

static inline const struct tc_type *signature_of(const struct check *check,
                                                 const struct entry *entry, enum tc_side side) {
  return type_table_get(check->twin.types, entry->signature[side]);
}

/* lengths.c */

/* The member of a signature or struct that says how long the pointer at `index` is: a number, a
 * pointer to one, or a pointer to its end. -1 if there is none. */
int length_of(const struct tc_type *owner, uint32_t index);
bool is_dimension(const struct tc_type *owner, uint32_t index); /* of a matrix or an image */
bool is_end_pointer(const struct tc_type *owner, uint32_t index);
bool is_element_size(const struct tc_type *owner, uint32_t index);
bool is_context(const struct tc_type *owner, uint32_t index); /* for the callbacks beside it */

/* callbacks.c */

/* Gives the callback's parameters their roles. `names` joins the names that the callback goes by,
 * such as those of its parameter and typedef, with spaces. */
enum tc_callback_style style_of_callback(const struct tc_type *signature, const char *names,
                                         bool is_beside_allocator);
bool can_generate_callback(const struct tc_type *signature);
void assign_callback_style(const struct tc_type *owner, uint32_t index);

/* kinds.c. A kind is a type of object: a value that only the library may make, as a FILE is. */
#define BLOCK_KIND "block to free" /* a buffer that the project's own free function releases */
struct kind {
  const char *name;
  const struct tc_type *type; /* NULL for a typedef of a pointer to void or char */
  unsigned number;            /* 0 unless it is a kind of object */
  bool is_zeroed;             /* the caller starts it as all zeros */
  bool is_text;               /* a typedef of a pointer to char */

  /* What the public functions do with it. */
  bool is_passed, is_kept, is_allocated;
  bool is_returned, is_returned_by_value, is_constructed;
  bool is_initialised, is_initialised_by_name, is_set_up_with_values;
  bool is_mutated, is_freed, is_used_as_value, is_looked_behind, is_counted, has_invariant;
};

void find_kinds(struct check *check);

/* The kind that parameter `index`, or the result for -1, is or points to. NULL if it is no
 * object. */
const struct kind *kind_of_part(const struct check *check, const struct entry *entry, int index);
const struct kind *kind_of_type(const struct check *check, const struct tc_type *type);
bool initialises(const struct entry *entry, const struct tc_type *signature, uint32_t index);
bool is_list_node(const struct tc_type *type);
bool is_plain_value(const struct tc_type *type);
bool is_generable_list_link(const struct tc_type *owner, uint32_t index);

#endif
