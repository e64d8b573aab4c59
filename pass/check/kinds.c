/* Decides which types are objects. An object, such as a hash table, is made and changed only by
 * calls of the library, as random bytes would be no valid table. A plain value, such as a point,
 * may be generated field by field. */
#include "shapes.h"

#include <string.h>

enum { DEEPEST_VALUE = 8 };

static bool is_record(const struct tc_type *type) {
  return is_kind(type, TC_STRUCT) || is_kind(type, TC_UNION) || is_kind(type, TC_OPAQUE);
}

static bool has_flexible_array(const struct tc_type *type) {
  return tc_has_open_end(type) && type_of(type, type->member_count - 1)->size == 0;
}

/* A struct that points at memory which it may change, as a vector does, is no plain value. Strings,
 * callbacks and their contexts do not count. */
static bool is_plain(const struct tc_type *type, int depth) {
  if (!type || depth > DEEPEST_VALUE || type->kind == TC_OPAQUE)
    return !type;
  if (type->kind == TC_UNION)
    return !(type->flags & TC_HOLDS_POINTERS);
  if (type->kind == TC_POINTER || type->kind == TC_ARRAY)
    return is_plain(tc_target_of(type), depth + 1);
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++) {
    const struct tc_type *field = type_of(type, i);
    bool is_text = points_to(field, TC_CHAR) && length_of(type, i) < 0;
    bool is_callers = points_to(field, TC_FUNCTION) || is_context(type, i);
    if (!is_callers && ((is_pointer(field) && !(field->flags & TC_TARGET_IS_CONST) && !is_text) ||
                        !is_plain(field, depth + 1)))
      return false;
  }
  return !has_flexible_array(type);
}

bool is_plain_value(const struct tc_type *type) {
  return is_plain(type, 0);
}

/* A `next` can be generated. A `prev` or `parent` cannot, as it would have to agree with the links
 * that lead forward. */
bool is_generable_list_link(const struct tc_type *owner, uint32_t index) {
  const struct tc_type *type = type_of(owner, index);
  return decide((struct evidence){
      .code = no_if(owner->kind != TC_STRUCT || !is_pointer(type) || tc_target_of(type) != owner),
      .name = no_if(member_suggests(owner, index, HINT_BACK_LINK)),
      .otherwise = true,
  });
}

static const struct tc_type *part_of(const struct tc_type *signature, int index) {
  return index < 0 ? tc_target_of(signature) : type_of(signature, index);
}

/* The named struct or union T behind a type T, T * or T **. Else NULL. */
static const struct tc_type *record_behind(const struct tc_type *type) {
  for (int level = 0; level < 2 && is_pointer(type); level++)
    type = tc_target_of(type);
  return is_record(type) && *tc_name_at(&type->name) ? type : NULL;
}

static const char *kind_name(const struct check *check, const struct entry *entry, int index) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  const struct tc_type *type = part_of(signature, index);
  if (record_behind(type))
    return g_intern_string(tc_name_at(&record_behind(type)->name));
  const char *spelling = index < 0 ? tc_name_at(&signature->name) : spelling_of(signature, index);
  spelling += g_str_has_prefix(spelling, "const ") ? strlen("const ") : 0;
  bool is_slot = points_to(type, TC_POINTER) && g_str_has_suffix(spelling, " *");
  const struct tc_type *handle = is_slot ? tc_target_of(type) : type;
  g_autofree char *alias = g_strndup(spelling, strlen(spelling) - (is_slot ? strlen(" *") : 0));
  if ((is_void_pointer(handle) || points_to(handle, TC_CHAR)) && !strchr(alias, '*'))
    return g_intern_string(alias);
  /* In pool_new(void *memory, size_t size) the memory is no pool yet, despite the cast. */
  bool is_raw_memory = index >= 0 && is_pointer(tc_target_of(signature)) &&
                       member_suggests(signature, index, HINT_RAW_MEMORY) &&
                       length_of(signature, index) >= 0;
  if (index < TC_MOST_PARAMETERS && entry->casts[index + 1] && !is_raw_memory)
    return entry->casts[index + 1];
  bool is_block =
      is_pointer(type) && tc_is_byte(tc_target_of(type)) && !(type->flags & TC_TARGET_IS_CONST);
  bool is_released =
      signature->member_count == 1 && name_suggests(entry->symbol->source_name, HINT_FREES_BLOCK);
  return is_block && (index < 0 || is_released) ? g_intern_static_string(BLOCK_KIND) : NULL;
}

static struct kind *kind_named(struct check *check, const char *name) {
  struct kind *kind = g_hash_table_lookup(check->kinds, name);
  if (!kind) {
    kind = g_new0(struct kind, 1);
    kind->name = name;
    g_hash_table_insert(check->kinds, (char *)name, kind);
  }
  return kind;
}

/* A name such as `init_timeout` may only set an option, so it does not count if the function reads
 * the struct before it writes it. */
static bool is_named_as_initialiser(const struct entry *entry) {
  const char *name = entry->symbol->source_name;
  return name_suggests(name, HINT_INITIALISER) ||
         (!entry->reads_first_argument && name_suggests(name, HINT_INITIALISER_OR_SETTER));
}

bool initialises(const struct entry *entry, const struct tc_type *signature, uint32_t index) {
  const struct tc_type *type = type_of(signature, index);
  if (!points_to(type, TC_STRUCT) || type->flags & TC_TARGET_IS_CONST ||
      has_flexible_array(tc_target_of(type)))
    return false;
  unsigned uses = member_at(signature, index)->uses;
  return decide((struct evidence){
      .code = uses & TC_FILLED_IN ? YES : no_if(!(uses & (TC_WRITTEN | TC_HANDED_ON))),
      .name = yes_if(index == 0 && is_named_as_initialiser(entry)),
  });
}

static bool may_allocate(const struct entry *entry) {
  FOR_EACH_SYMBOL (symbol, entry->reach) {
    if (symbol->indirect_calls->len > 0)
      return true;
    FOR_EACH (const struct symbol *, used, symbol->references)
      if (is_allocator(used->name) || g_str_has_prefix(used->name, "_Znw"))
        return true;
  }
  return false;
}

static unsigned count_parameters(const struct check *check, const struct entry *entry,
                                 const char *name) {
  unsigned count = 0;
  for (uint32_t i = 0; i < signature_of(check, entry, TC_NEW)->member_count; i++)
    count += kind_name(check, entry, (int)i) == name;
  return count;
}

bool is_list_node(const struct tc_type *type) {
  for (uint32_t i = 0; type && i < type->member_count; i++)
    if (is_generable_list_link(type, i))
      return true;
  return false;
}

static void note_result(const struct check *check, const struct entry *entry, struct kind *kind) {
  const struct tc_type *result = tc_target_of(signature_of(check, entry, TC_NEW));
  bool is_named = name_suggests(entry->symbol->source_name, HINT_CONSTRUCTOR);
  if (is_pointer(result)) {
    kind->is_returned = true;
    kind->is_allocated |= may_allocate(entry);
    bool is_fresh = may_allocate(entry) && !(result->flags & TC_TARGET_IS_CONST) &&
                    count_parameters(check, entry, kind->name) == 0;
    bool builds_struct = is_fresh && points_to(result, TC_STRUCT) &&
                         tc_target_of(result)->flags & TC_HOLDS_POINTERS &&
                         !is_list_node(tc_target_of(result));
    kind->is_constructed |= decide((struct evidence){
        .code = builds_struct ? YES : no_if(record_behind(result) && !may_allocate(entry)),
        .name = yes_if(is_named),
    });
  } else if (count_parameters(check, entry, kind->name) == 0) {
    kind->is_returned_by_value = true;
    kind->is_initialised_by_name |= is_named;
  }
}

static void note_parameter(const struct check *check, const struct entry *entry, uint32_t index,
                           struct kind *kind) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  const struct tc_type *type = type_of(signature, index);
  unsigned uses = member_at(signature, index)->uses;
  unsigned namesakes = count_parameters(check, entry, kind->name);
  kind->is_counted |= signature->member_count == 1 &&
                      name_suggests(entry->symbol->source_name, HINT_ADDS_REFERENCE);
  kind->is_passed = true;
  kind->is_kept |= !!(uses & TC_KEPT);
  kind->is_freed |= !!(uses & TC_FREED);
  kind->is_looked_behind |= !!(uses & TC_LOOKED_BEHIND);
  kind->is_used_as_value |= !is_pointer(type) || namesakes > 1;
  if (points_to(type, TC_POINTER)) {
    kind->is_returned |= !!(uses & TC_WRITTEN);
    kind->is_allocated |= uses & TC_WRITTEN && may_allocate(entry);
    kind->is_constructed |=
        uses & TC_WRITTEN && name_suggests(entry->symbol->source_name, HINT_CONSTRUCTOR);
  } else if (initialises(entry, signature, index) && namesakes == 1) {
    kind->is_initialised = true;
    kind->is_initialised_by_name |= name_suggests(entry->symbol->source_name, HINT_CONSTRUCTOR) ||
                                    name_suggests(entry->symbol->source_name, HINT_RESETS);
    kind->is_set_up_with_values |= signature->member_count > 1;
  } else {
    kind->is_mutated |= is_pointer(type) && uses & TC_WRITTEN;
  }
}

static void note_entry(struct check *check, const struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  for (int i = -1; i < (int)signature->member_count; i++) {
    const char *name = kind_name(check, entry, i);
    if (!name)
      continue;
    struct kind *kind = kind_named(check, name);
    const struct tc_type *record = record_behind(part_of(signature, i));
    if (record && (!kind->type || record->kind != TC_OPAQUE))
      kind->type = record;
    kind->is_text |= points_to(part_of(signature, i), TC_CHAR);
    if (i < 0)
      note_result(check, entry, kind);
    else
      note_parameter(check, entry, i, kind);
  }
}

/* A struct such as {items, length, capacity} is taken for a container that is empty when all zeros.
 * So is a struct with a pointer that has no length field. */
static bool looks_like_container(const struct tc_type *type) {
  unsigned counts = 0;
  bool has_unmeasured_pointer = false;
  for (uint32_t i = 0; i < type->member_count; i++) {
    counts += is_count(type_of(type, i));
    has_unmeasured_pointer |=
        is_pointer(type_of(type, i)) && length_of(type, i) < 0 && !is_generable_list_link(type, i);
  }
  return counts > 1 || has_unmeasured_pointer;
}

/* A node of an intrusive list or tree: the caller makes it, and the project links it in. Marks its
 * first number as the key, which gets a generated value. */
static bool is_callers_node(const struct kind *kind) {
  const struct tc_type *type = kind->type;
  if (type->kind != TC_STRUCT || !kind->is_kept || !kind->is_mutated || kind->is_allocated ||
      kind->is_initialised || kind->is_returned_by_value || is_plain_value(type) ||
      type->size > TC_LARGEST_OBJECT)
    return false;
  bool is_linked = false;
  for (uint32_t i = 0; i < type->member_count; i++)
    is_linked |= is_pointer(type_of(type, i)) && tc_target_of(type_of(type, i)) == type;
  for (uint32_t i = 0; is_linked && i < type->member_count; i++) {
    if (is_count(type_of(type, i)) && !member_at(type, i)->bit_width &&
        type_of(type, i)->size <= sizeof(int64_t)) {
      member_at(type, i)->flags |= TC_MEMBER_IS_KEY;
      break;
    }
  }
  return is_linked;
}

/* Whether a struct that no function makes is an object that the caller starts as all zeros. */
static bool starts_as_zeros(const struct kind *kind) {
  if (!kind->is_mutated || kind->type->size > TC_LARGEST_OBJECT)
    return false;
  return decide((struct evidence){
      .user = yes_if(kind->has_invariant),
      .code = yes_if(!is_plain_value(kind->type) && looks_like_container(kind->type)),
  });
}

/* A struct with a function named like a constructor is an object if other functions change it, or
 * if that function takes values. One that options_init(&o) only gives defaults is a plain value. */
static enum answer is_named_as_object(const struct kind *kind) {
  if (!kind->is_initialised_by_name)
    return SILENT;
  return kind->is_mutated || (kind->is_initialised && kind->is_set_up_with_values) ? YES : NO;
}

static bool is_object(struct kind *kind, bool has_headers) {
  const struct tc_type *type = kind->type;
  bool has_maker = kind->is_returned || kind->is_initialised || kind->is_returned_by_value;
  if (strcmp(kind->name, BLOCK_KIND) == 0)
    return kind->is_returned && kind->is_passed;
  if (!type)
    return kind->is_text ? kind->is_returned && kind->is_looked_behind : kind->is_constructed;
  if (type->kind == TC_OPAQUE || (has_headers && type->flags & TC_IS_PRIVATE && has_maker))
    return true;
  if (is_callers_node(kind))
    return kind->is_zeroed = true;
  if (!has_maker)
    return kind->is_zeroed = starts_as_zeros(kind);
  return decide((struct evidence){
      .user = yes_if(kind->has_invariant),
      .code = yes_if(!is_plain_value(type) || kind->is_constructed ||
                     (kind->is_returned && kind->is_freed)),
      .name = is_named_as_object(kind),
      .otherwise = kind->is_initialised && kind->is_mutated && !kind->is_used_as_value,
  });
}

const struct kind *kind_of_part(const struct check *check, const struct entry *entry, int index) {
  const char *name = kind_name(check, entry, index);
  const struct kind *kind = name ? g_hash_table_lookup(check->kinds, name) : NULL;
  return kind && kind->number ? kind : NULL;
}

const struct kind *kind_of_type(const struct check *check, const struct tc_type *type) {
  const struct kind *kind =
      is_record(type) ? g_hash_table_lookup(check->kinds, tc_name_at(&type->name)) : NULL;
  return kind && kind->number ? kind : NULL;
}

static void note_invariants(struct check *check) {
  FOR_EACH (struct symbol *, invariant, check->invariants) {
    const struct tc_type *signature =
        type_table_get(check->twin.types, describe_function(check, invariant));
    const struct tc_type *subject =
        signature->member_count ? record_behind(type_of(signature, 0)) : NULL;
    if (subject)
      kind_named(check, g_intern_string(tc_name_at(&subject->name)))->has_invariant = true;
  }
}

/* Kinds are numbered in the order of the entries, so that each build numbers them alike. Those past
 * the limit stay plain, and a function that needs one is reported. */
void find_kinds(struct check *check) {
  note_invariants(check);
  FOR_EACH (const struct entry *, entry, check->entries)
    note_entry(check, entry);
  bool has_headers = json_is_array(json_object_get(check->plan, "header_names"));
  unsigned count = 0;
  FOR_EACH (const struct entry *, entry, check->entries) {
    for (int i = -1; i < (int)signature_of(check, entry, TC_NEW)->member_count; i++) {
      const char *name = kind_name(check, entry, i);
      struct kind *kind = name ? kind_named(check, name) : NULL;
      if (kind && !kind->number && count + 1 < TC_MOST_KINDS && is_object(kind, has_headers))
        kind->number = ++count;
    }
  }
}
