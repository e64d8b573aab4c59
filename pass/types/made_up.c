#include "made_up.h"

#include "type_builder.h"

type_id made_up_number(struct type_table *table, enum tc_type_kind kind, const char *name,
                       uint64_t size) {
  return new_type(table, kind, name, size);
}

type_id made_up_pointer(struct type_table *table, type_id target, bool is_target_const) {
  type_id id = new_type(table, TC_POINTER, "", sizeof(void *));
  type_at(table, id)->flags = TC_HOLDS_POINTERS | (is_target_const ? TC_TARGET_IS_CONST : 0);
  refer(table, id + offsetof(struct tc_type, target), target);
  return id;
}

type_id made_up_signature(struct type_table *table, const struct made_up_parameter *parameters,
                          unsigned count) {
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  for (unsigned i = 0; i < count; i++) {
    struct member member = {g_intern_string(parameters[i].name),
                            g_intern_string(parameters[i].spelling),
                            parameters[i].type,
                            {.position = (int64_t)i * 64}};
    g_array_append_val(members, member);
  }
  type_id id = new_type(table, TC_FUNCTION, "void", 0);
  set_members(table, id, members);
  return id;
}

type_id made_up_callback(struct type_table *table, LLVMMetadataRef subprogram) {
  struct callback callback = {.declaration = bridge_describe(subprogram)};
  callback.signature = callback.declaration.type;
  callback.pointer = made_up_pointer(table, 0, false);
  g_array_append_val(table->callbacks, callback);
  type_table_add(table, NULL); /* finishes it */
  return callback.pointer;
}

struct made_up_parameter parameter_of_type(struct type_table *table, LLVMMetadataRef type) {
  return (struct made_up_parameter){"", spell(type), type_table_add(table, type)};
}

type_id id_of_type(const struct type_table *table, const struct tc_type *type) {
  return type ? (type_id)((const uint8_t *)type - table->bytes->data) : 0;
}

struct made_up_parameter parameter_like(const struct type_table *table,
                                        const struct tc_member *member) {
  return (struct made_up_parameter){g_intern_string(tc_name_at(&member->name)),
                                    g_intern_string(tc_name_at(&member->spelling)),
                                    id_of_type(table, tc_type_of(member))};
}
