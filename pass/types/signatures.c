/* The part of the type table that describes functions. */
#include "type_builder.h"

#include <string.h>

static const char *spell_around(LLVMMetadataRef type, const char *inner);

static const char *join(const char *first, const char *second, const char *third) {
  g_autofree char *text = g_strconcat(first, second, third, NULL);
  return g_intern_string(text);
}

static char *spell_parameters(LLVMMetadataRef signature) {
  unsigned count = bridge_describe(signature).element_count;
  GString *list = g_string_new(count > 1 ? "" : "void");
  for (unsigned i = 1; i < count; i++)
    g_string_append_printf(list, "%s%s", i > 1 ? ", " : "",
                           bridge_element(signature, i) ? spell(bridge_element(signature, i))
                                                        : "...");
  return g_string_free(list, false);
}

static const char *spell_derived(LLVMMetadataRef type, const char *inner) {
  struct debug_node node = bridge_describe(type);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, *inner == '*' ? "(%s)" : "%s", inner);
  if (node.tag == DW_TAG_array_type) {
    for (unsigned i = 0; i < node.element_count; i++)
      g_string_append_printf(text, "[%ld]", bridge_describe(bridge_element(type, i)).value);
    return spell_around(node.type, text->str);
  }
  g_autofree char *parameters = spell_parameters(type);
  g_string_append_printf(text, "(%s)", parameters);
  return spell_around(node.element_count ? bridge_element(type, 0) : NULL, text->str);
}

/* C writes a type from the inside out. */
static const char *spell_around(LLVMMetadataRef type, const char *inner) {
  struct debug_node node = type ? bridge_describe(type) : (struct debug_node){.name = "void"};
  const char *keyword = node.tag == DW_TAG_structure_type     ? "struct "
                        : node.tag == DW_TAG_union_type       ? "union "
                        : node.tag == DW_TAG_enumeration_type ? "enum "
                                                              : "";
  if (node.tag == DW_TAG_pointer_type)
    return spell_around(node.type, join("*", inner, ""));
  if (node.tag == DW_TAG_array_type || node.tag == DW_TAG_subroutine_type)
    return spell_derived(type, inner);
  if (node.tag == DW_TAG_const_type && node.type &&
      bridge_describe(node.type).tag == DW_TAG_pointer_type)
    return spell_around(node.type, *inner ? join("const ", inner, "") : "");
  if (node.tag == DW_TAG_const_type)
    return join("const ", spell_around(node.type, inner), "");
  if (!*node.name && !*keyword)
    return spell_around(node.type, inner);
  return join(join(keyword, node.name, ""), *inner ? " " : "", inner);
}

const char *spell(LLVMMetadataRef type) {
  return spell_around(type, "");
}

void type_table_describe_callbacks(struct type_table *table, parameter_namer *namer,
                                   void *context) {
  table->parameter_names = namer;
  table->namer_context = context;
}

/* The last typedef on the way is the one that has the parameter list. */
static LLVMMetadataRef skip_aliases(LLVMMetadataRef type, struct debug_node *declaration) {
  for (; type && is_transparent(bridge_describe(type).tag); type = bridge_describe(type).type)
    if (bridge_describe(type).tag == DW_TAG_typedef)
      *declaration = bridge_describe(type);
  return type;
}

type_id add_callback_pointer(struct type_table *table, LLVMMetadataRef type,
                             const struct debug_node *declaration) {
  struct callback callback = {.declaration = *declaration};
  type = table->parameter_names ? skip_aliases(type, &callback.declaration) : NULL;
  if (!type || bridge_describe(type).tag != DW_TAG_pointer_type)
    return 0;
  callback.signature = skip_aliases(bridge_describe(type).type, &callback.declaration);
  if (!callback.signature || bridge_describe(callback.signature).tag != DW_TAG_subroutine_type)
    return 0;
  callback.pointer = new_type(table, TC_POINTER, callback.declaration.name, sizeof(void *));
  type_at(table, callback.pointer)->flags = TC_HOLDS_POINTERS;
  g_array_append_val(table->callbacks, callback);
  return callback.pointer;
}

/* Variable arguments are a last member without a type. */
void finish_callback(struct type_table *table) {
  struct callback callback =
      g_array_index(table->callbacks, struct callback, table->callbacks->len - 1);
  g_array_set_size(table->callbacks, table->callbacks->len - 1);
  unsigned count = bridge_describe(callback.signature).element_count;
  LLVMMetadataRef result = count ? bridge_element(callback.signature, 0) : NULL;
  type_id id = new_type(table, TC_FUNCTION, spell(result), 0);
  refer(table, callback.pointer + offsetof(struct tc_type, target), id);
  refer(table, id + offsetof(struct tc_type, target), add_type(table, result));
  g_autoptr(GPtrArray) names = table->parameter_names(&callback.declaration, table->namer_context);
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  for (unsigned i = 1; i < count; i++) {
    LLVMMetadataRef type = bridge_element(callback.signature, i);
    struct member member = {.name = names->len == count - 1 ? names->pdata[i - 1] : "",
                            .spelling = type ? spell(type) : "...",
                            .type = add_type(table, type)};
    g_array_append_val(members, member);
  }
  set_members(table, id, members);
}

static void note_parameter(LLVMMetadataRef variable, LLVMValueRef address, void *context) {
  (void)address;
  GArray *declarations = context;
  struct debug_node node = bridge_describe(variable);
  if (node.value > 0 && node.value < declarations->len)
    g_array_index(declarations, struct debug_node, node.value) = node;
}

/* On x86-64 a struct travels in one argument for each eight bytes, or by address. */
static bool place_parameters(const struct type_table *table, GArray *members, LLVMValueRef function,
                             const uint64_t *offsets) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  unsigned count = LLVMCountParams(function);
  unsigned next = count > 0 && ir_has_attribute(function, 1, "sret");
  for (unsigned i = 0; i < members->len; i++) {
    struct member *member = &g_array_index(members, struct member, i);
    uint64_t size = member->type ? type_at(table, member->type)->size : 0;
    if (next == count)
      return false;
    member->place.position = (int64_t)offsets[next] * 8;
    if (size > 2 * sizeof(uint64_t) || ir_has_attribute(function, next + 1, "byval")) {
      bool by_address =
          LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, next))) == LLVMPointerTypeKind;
      member->place.flags = by_address ? TC_MEMBER_INDIRECT : 0;
      next++;
      continue;
    }
    for (uint64_t taken = 0; taken < size && next < count; next++)
      taken += MAX(8, LLVMABISizeOfType(layout, LLVMTypeOf(LLVMGetParam(function, next))));
  }
  return next == count;
}

static uint64_t size_behind(const struct type_table *table, type_id id) {
  const struct tc_type *type = type_table_get(table, id);
  const struct tc_type *target = type && type->kind == TC_POINTER ? tc_target_of(type) : NULL;
  return target ? target->size : 0;
}

/* The declared type, unless the function takes it for a pointer to a larger struct. */
static type_id add_part_of_signature(struct type_table *table, LLVMValueRef function,
                                     unsigned number, bool follows_casts) {
  LLVMMetadataRef signature = bridge_describe(LLVMGetSubprogram(function)).type;
  type_id declared = type_table_add(table, bridge_element(signature, number));
  if (!follows_casts || !declared || type_at(table, declared)->kind != TC_POINTER)
    return declared;
  type_id cast = type_table_add(table, type_behind_cast(function, number));
  const struct tc_type *target = tc_target_of(type_at(table, declared));
  bool says_more = size_behind(table, cast) > size_behind(table, declared) &&
                   tc_target_of(type_at(table, cast))->kind == TC_STRUCT &&
                   (!target || target->kind == TC_STRUCT || target->kind == TC_OPAQUE);
  return says_more ? cast : declared;
}

type_id type_table_add_signature(struct type_table *table, LLVMValueRef function,
                                 const uint64_t *offsets, bool follows_casts) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  LLVMMetadataRef signature = subprogram ? bridge_describe(subprogram).type : NULL;
  unsigned count = signature ? bridge_describe(signature).element_count : 0;
  type_id id = new_type(table, TC_FUNCTION, spell(count ? bridge_element(signature, 0) : NULL), 0);
  if (count == 0)
    return id;
  refer(table, id + offsetof(struct tc_type, target),
        add_part_of_signature(table, function, 0, follows_casts));
  g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(struct debug_node));
  while (declarations->len < count)
    g_array_append_vals(declarations, &(struct debug_node){.name = "", .file = ""}, 1);
  bridge_each_local(function, note_parameter, declarations);
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  for (unsigned i = 1; i < count && bridge_element(signature, i); i++) {
    const struct debug_node *declaration = &g_array_index(declarations, struct debug_node, i);
    type_id callback = add_callback_pointer(table, bridge_element(signature, i), declaration);
    struct member member = {
        .name = declaration->name,
        .spelling = spell(bridge_element(signature, i)),
        .type = callback ? callback : add_part_of_signature(table, function, i, follows_casts)};
    g_array_append_val(members, member);
  }
  type_table_add(table, NULL); /* finishes the callbacks */
  if (place_parameters(table, members, function, offsets))
    set_members(table, id, members);
  return id;
}
