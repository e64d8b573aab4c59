/* A step that sets a field of a caller's struct is a callable without code, such as
 * `z_stream.next_in(object, next_in, avail_in)`, so that it is generated and stored as calls are.
 */
#include "caller.h"
#include "types/made_up.h"

static const struct tc_type *old_struct(const struct check *check, const struct kind *kind) {
  FOR_EACH (const struct unit *, unit, check->twin.units) {
    type_id id = GPOINTER_TO_UINT(g_hash_table_lookup(unit->structs, kind->name));
    if (id && unit->side == (check->is_single ? TC_NEW : TC_OLD))
      return type_table_get(check->twin.types, id);
  }
  return NULL;
}

static const struct tc_type *new_struct(const struct check *check, const struct kind *kind) {
  FOR_EACH (const struct entry *, entry, check->entries) {
    const struct tc_type *signature = signature_of(check, entry, TC_NEW);
    for (uint32_t i = 0; is_called(entry) && i < signature->member_count; i++) {
      const struct tc_member *parameter = member_at(signature, i);
      if ((parameter->role == TC_STORAGE || parameter->role == TC_ZEROED) &&
          parameter->variety == kind->number && points_to(type_of(signature, i), TC_STRUCT))
        return tc_target_of(type_of(signature, i));
    }
  }
  return NULL;
}

/* The fields that one step sets: one, and perhaps its length or end. */
struct group {
  const char *names[2];
  unsigned count;
};

static type_id signature_for(struct type_table *types, type_id owner, const struct group *group) {
  struct made_up_parameter parameters[3] = {
      {"object", "void *", made_up_pointer(types, owner, false)}};
  for (unsigned i = 0; i < group->count; i++)
    parameters[i + 1] =
        parameter_like(types, tc_member_named(type_table_get(types, owner), group->names[i]));
  return made_up_signature(types, parameters, group->count + 1);
}

static void assign_setter_roles(const struct tc_type *signature, const struct kind *kind) {
  member_at(signature, 0)->role = kind->is_zeroed ? TC_ZEROED : TC_OBJECT;
  member_at(signature, 0)->variety = kind->number;
  member_at(signature, 0)->uses = TC_WRITTEN;
  if (points_to(type_of(signature, 1), TC_FUNCTION)) {
    assign_callback_style(signature, 1);
    return;
  }
  member_at(signature, 1)->uses = is_pointer(type_of(signature, 1)) ? TC_KEPT | TC_INDEXED : 0;
  if (signature->member_count > 2) {
    member_at(signature, 1)->length = 3;
    member_at(signature, 2)->role = is_pointer(type_of(signature, 2)) ? TC_END : TC_LENGTH;
  }
}

static void add_setter(struct check *check, const struct kind *kind, const type_id owner[TC_SIDES],
                       const struct group *group) {
  struct type_table *types = check->twin.types;
  for (unsigned i = 0; i < group->count; i++) {
    const struct tc_member *old =
        tc_member_named(type_table_get(types, owner[TC_OLD]), group->names[i]);
    const struct tc_member *new =
        tc_member_named(type_table_get(types, owner[TC_NEW]), group->names[i]);
    if (!new || new->bit_width || !tc_type_of(new) ||
        tc_type_fit(tc_type_of(old), tc_type_of(new), TC_THROUGH_POINTERS) == TC_DOES_NOT_FIT)
      return;
  }
  g_autofree char *name = g_strconcat(kind->name, ".", group->names[0], NULL);
  struct setter setter = {g_intern_string(name), kind->number, kind->is_zeroed, {0}};
  for (int side = 0; side < TC_SIDES; side++)
    setter.signature[side] = signature_for(types, owner[side], group);
  assign_setter_roles(type_table_get(types, setter.signature[TC_NEW]), kind);
  g_array_append_val(check->setters, setter);
}

static void add_setters_of(struct check *check, const struct field_uses *uses,
                           const struct kind *kind) {
  struct type_table *types = check->twin.types;
  const type_id owner[TC_SIDES] = {id_of_type(types, old_struct(check, kind)),
                                   id_of_type(types, new_struct(check, kind))};
  for (uint32_t i = 0; i < type_table_get(types, owner[TC_OLD])->member_count; i++) {
    const struct tc_type *old = type_table_get(types, owner[TC_OLD]);
    if (!*name_of(old, i) || !is_callers_field(uses, old, i))
      continue;
    int length = length_of_field(uses, old, i);
    add_setter(check, kind, owner,
               &(struct group){{g_intern_string(name_of(old, i)),
                                length < 0 ? NULL : g_intern_string(name_of(old, length))},
                               length < 0 ? 1 : 2});
  }
}

static bool is_open_to_caller(const struct check *check, const struct kind *kind) {
  bool has_headers = json_is_array(json_object_get(check->plan, "header_names"));
  const struct tc_type *type = kind->number ? new_struct(check, kind) : NULL;
  return type && is_kind(old_struct(check, kind), TC_STRUCT) &&
         !(has_headers && type->flags & TC_IS_PRIVATE) && !is_list_node(type);
}

static int by_number(const void *one, const void *other) {
  return (int)((const struct kind *)one)->number - (int)((const struct kind *)other)->number;
}

void find_setters(struct check *check) {
  g_autoptr(GList) kinds = g_list_sort(g_hash_table_get_values(check->kinds), by_number);
  struct field_uses *uses = NULL;
  for (const GList *kind = kinds; kind; kind = kind->next) {
    if (!is_open_to_caller(check, kind->data))
      continue;
    uses = uses ? uses : read_field_uses(check);
    add_setters_of(check, uses, kind->data);
  }
  g_clear_pointer(&uses, free_field_uses);
}

void add_setter_rows(struct check *check, GPtrArray *rows) {
  struct ir *ir = &check->twin.ir;
  for (guint i = 0; i < check->setters->len; i++) {
    const struct setter *setter = &g_array_index(check->setters, struct setter, i);
    struct ir_record record = {0};
    IR_FIELD(record, struct tc_callable, name) = ir_string(ir, setter->name);
    IR_FIELD(record, struct tc_callable, file) = ir_string(ir, "");
    IR_FIELD(record, struct tc_callable, flags) = ir_number(ir, TC_SETS_FIELDS | TC_HAS_STATE);
    LLVMValueRef kind = ir_number(ir, (uint64_t)1 << setter->kind);
    IR_FIELD(record, struct tc_callable, needs) = setter->is_zeroed ? NULL : kind;
    IR_FIELD(record, struct tc_callable, makes) = setter->is_zeroed ? kind : NULL;
    IR_FIELD(record, struct tc_callable, side[TC_OLD].signature) =
        type_reference(&check->twin, setter->signature[TC_OLD]);
    IR_FIELD(record, struct tc_callable, side[TC_NEW].signature) =
        type_reference(&check->twin, setter->signature[TC_NEW]);
    g_ptr_array_add(rows, ir_record_value(ir, &record, sizeof(struct tc_callable)));
  }
}
