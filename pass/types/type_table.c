#include "type_builder.h"

#include <string.h>

static uint32_t reserve(struct type_table *table, size_t size) {
  uint32_t at = table->bytes->len;
  size = (size + 7) / 8 * 8;
  g_byte_array_set_size(table->bytes, at + size);
  memset(table->bytes->data + at, 0, size);
  return at;
}

struct type_table *type_table_new(void) {
  struct type_table *table = g_new(struct type_table, 1);
  *table = (struct type_table){
      .bytes = g_byte_array_new(),
      .ids = g_hash_table_new(NULL, NULL),
      .names = g_hash_table_new(g_str_hash, g_str_equal),
      .typedef_names = g_hash_table_new(NULL, NULL),
      .unfinished = g_ptr_array_new(),
      .callbacks = g_array_new(false, false, sizeof(struct callback)),
  };
  reserve(table, 1); /* so that no type has the id 0 */
  return table;
}

void type_table_free(struct type_table *table) {
  g_byte_array_unref(table->bytes);
  g_hash_table_unref(table->ids);
  g_hash_table_unref(table->names);
  g_hash_table_unref(table->typedef_names);
  g_ptr_array_unref(table->unfinished);
  g_array_unref(table->callbacks);
  g_clear_pointer(&table->internal_headers, g_hash_table_unref);
  g_free(table);
}

struct tc_type *type_at(const struct type_table *table, type_id id) {
  return (struct tc_type *)(table->bytes->data + id);
}

const struct tc_type *type_table_get(const struct type_table *table, type_id id) {
  return id ? type_at(table, id) : NULL;
}

const void *type_table_bytes(const struct type_table *table, size_t *size) {
  *size = table->bytes->len;
  return table->bytes->data;
}

void refer(struct type_table *table, uint32_t field, uint32_t target) {
  *(tc_reference *)(table->bytes->data + field) = target ? (tc_reference)(target - field) : 0;
}

static uint32_t add_name(struct type_table *table, const char *name) {
  uint32_t at = GPOINTER_TO_UINT(g_hash_table_lookup(table->names, name));
  if (!at && *name) {
    at = reserve(table, strlen(name) + 1);
    memcpy(table->bytes->data + at, name, strlen(name) + 1);
    g_hash_table_insert(table->names, (char *)name, GUINT_TO_POINTER(at));
  }
  return at;
}

type_id new_type(struct type_table *table, enum tc_type_kind kind, const char *name,
                 uint64_t size) {
  type_id id = reserve(table, sizeof(struct tc_type));
  *type_at(table, id) = (struct tc_type){.kind = kind, .size = size};
  refer(table, id + offsetof(struct tc_type, name), add_name(table, name));
  return id;
}

static void inherit_pointers(struct type_table *table, type_id whole, type_id part) {
  type_at(table, whole)->flags |= part ? type_at(table, part)->flags & TC_HOLDS_POINTERS : 0;
}

void set_members(struct type_table *table, type_id id, const GArray *members) {
  uint32_t at = reserve(table, members->len * sizeof(struct tc_member));
  type_at(table, id)->member_count = members->len;
  refer(table, id + offsetof(struct tc_type, members), at);
  for (unsigned i = 0; i < members->len; i++, at += sizeof(struct tc_member)) {
    const struct member *member = &g_array_index(members, struct member, i);
    *(struct tc_member *)(table->bytes->data + at) = member->place;
    refer(table, at + offsetof(struct tc_member, name), add_name(table, member->name));
    refer(table, at + offsetof(struct tc_member, type), member->type);
    if (member->spelling)
      refer(table, at + offsetof(struct tc_member, spelling), add_name(table, member->spelling));
  }
}

bool is_transparent(unsigned tag) {
  return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
         tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static bool is_const(LLVMMetadataRef node) {
  for (; node && is_transparent(bridge_describe(node).tag); node = bridge_describe(node).type)
    if (bridge_describe(node).tag == DW_TAG_const_type)
      return true;
  return false;
}

static type_id array_of(struct type_table *table, type_id element, uint64_t count) {
  type_id id = new_type(table, TC_ARRAY, "", element ? count * type_at(table, element)->size : 0);
  refer(table, id + offsetof(struct tc_type, target), element);
  inherit_pointers(table, id, element);
  return id;
}

static type_id add_scalar(struct type_table *table, const struct debug_node *node) {
  uint64_t size = node->bits / 8;
  switch (node->encoding) {
  case DW_ATE_boolean:
    return new_type(table, TC_BOOL, node->name, size);
  case DW_ATE_complex_float:
    return array_of(table, new_type(table, TC_FLOAT, "", size / 2), 2);
  case DW_ATE_float: {
    bool known = size == 4 || size == 8 || strcmp(node->name, "long double") == 0;
    return new_type(table, known ? TC_FLOAT : TC_UNSIGNED, node->name, size);
  }
  default: {
    bool is_signed = node->encoding == DW_ATE_signed || node->encoding == DW_ATE_signed_char;
    enum tc_type_kind kind = is_signed ? TC_SIGNED : TC_UNSIGNED;
    return new_type(table, strcmp(node->name, "char") == 0 ? TC_CHAR : kind, node->name, size);
  }
  }
}

static type_id add_array(struct type_table *table, LLVMMetadataRef source) {
  struct debug_node node = bridge_describe(source);
  type_id id = add_type(table, node.type);
  for (unsigned i = node.element_count; i-- > 0;)
    id = array_of(table, id, bridge_describe(bridge_element(source, i)).value);
  return id;
}

static bool is_marked_ignored(const struct type_table *table, const struct debug_node *field) {
  /* Spare capacity, in fields of the C++ library that a user cannot mark. */
  if (strcmp(field->name, "_M_end_of_storage") == 0)
    return true;
  if (field->has_ignore_tag || g_hash_table_size(table->marked->ignored_lines) == 0)
    return field->has_ignore_tag;
  g_autofree char *name = g_path_get_basename(field->file);
  g_autofree char *line = g_strdup_printf("%s:%u", name, field->line);
  return g_hash_table_contains(table->marked->ignored_lines, line);
}

static const char *name_of(const struct type_table *table, LLVMMetadataRef source) {
  const char *name = bridge_describe(source).name;
  const char *alias = g_hash_table_lookup(table->typedef_names, source);
  return *name || !alias ? name : alias;
}

bool is_header(const char *file) {
  static const char *const sources[] = {".c", ".cc", ".cpp", ".cxx", ".C", NULL};
  const char *extension = strrchr(file, '.');
  return !extension || !g_strv_contains(sources, extension);
}

/* A header is spelt in many ways, as "src/../api.h". */
void type_table_hide_header(struct type_table *table, const char *path) {
  if (!table->internal_headers)
    table->internal_headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add(table->internal_headers, g_canonicalize_filename(path, "/"));
}

static bool is_seen_by_callers(const struct type_table *table, const char *file) {
  g_autofree char *path = table->internal_headers ? g_canonicalize_filename(file, "/") : NULL;
  return is_header(file) && !(path && g_hash_table_contains(table->internal_headers, path));
}

static type_id add_record(struct type_table *table, LLVMMetadataRef source) {
  struct debug_node node = bridge_describe(source);
  const char *name = name_of(table, source);
  if (node.is_declaration)
    return new_type(table, TC_OPAQUE, name, 0);
  /* These hold registers and stack addresses, or belong to libc. */
  if (!strcmp(name, "__jmp_buf_tag") || !strcmp(name, "__va_list_tag") || !strcmp(name, "_IO_FILE"))
    return new_type(table, TC_IGNORED, name, node.bits / 8);

  type_id id =
      new_type(table, node.tag == DW_TAG_union_type ? TC_UNION : TC_STRUCT, name, node.bits / 8);
  type_at(table, id)->flags = (is_seen_by_callers(table, node.file) ? 0 : TC_IS_PRIVATE) |
                              (*node.name ? 0 : TC_IS_NAMED_BY_TYPEDEF);
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  for (unsigned i = 0; i < node.element_count; i++) {
    struct debug_node field = bridge_describe(bridge_element(source, i));
    if ((field.tag != DW_TAG_member && field.tag != DW_TAG_inheritance) || field.is_static)
      continue;
    type_id callback = add_callback_pointer(table, field.type, &field);
    struct member member = {field.name,
                            table->parameter_names ? spell(field.type) : NULL,
                            callback ? callback : add_type(table, field.type),
                            {.position = (int64_t)field.bit_offset,
                             .bit_width = field.is_bit_field ? field.bits : 0,
                             .flags = is_marked_ignored(table, &field) ? TC_MEMBER_IGNORED : 0}};
    inherit_pointers(table, id, member.type);
    g_array_append_val(members, member);
  }
  set_members(table, id, members);
  return id;
}

static type_id add_enum(struct type_table *table, LLVMMetadataRef source) {
  struct debug_node node = bridge_describe(source);
  type_id id = new_type(table, TC_ENUM, name_of(table, source), node.bits / 8);
  type_at(table, id)->flags = *node.name ? 0 : TC_IS_NAMED_BY_TYPEDEF;
  refer(table, id + offsetof(struct tc_type, target), add_type(table, node.type));
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  for (unsigned i = 0; i < node.element_count; i++) {
    struct debug_node enumerator = bridge_describe(bridge_element(source, i));
    struct member member = {.name = enumerator.name, .place.position = enumerator.value};
    g_array_append_val(members, member);
  }
  set_members(table, id, members);
  return id;
}

static type_id add_pointer(struct type_table *table, LLVMMetadataRef source) {
  type_id id = new_type(table, TC_POINTER, "", sizeof(void *));
  type_at(table, id)->flags =
      TC_HOLDS_POINTERS | (is_const(bridge_describe(source).type) ? TC_TARGET_IS_CONST : 0);
  g_ptr_array_add(table->unfinished, source);
  return id;
}

static type_id convert(struct type_table *table, LLVMMetadataRef source) {
  struct debug_node node = bridge_describe(source);
  switch (node.tag) {
  case DW_TAG_base_type:
    return add_scalar(table, &node);
  case DW_TAG_array_type:
    return add_array(table, source);
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type:
    return add_record(table, source);
  case DW_TAG_enumeration_type:
    return add_enum(table, source);
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    return add_pointer(table, source);
  case DW_TAG_subroutine_type:
    return new_type(table, TC_FUNCTION, "", 0);
  default:
    return is_transparent(node.tag) ? add_type(table, node.type)
                                    : new_type(table, TC_OPAQUE, node.name, node.bits / 8);
  }
}

type_id add_type(struct type_table *table, LLVMMetadataRef node) {
  if (!node)
    return 0;
  type_id id = GPOINTER_TO_UINT(g_hash_table_lookup(table->ids, node));
  if (!id) {
    id = convert(table, node);
    g_hash_table_insert(table->ids, node, GUINT_TO_POINTER(id));
  }
  return id;
}

type_id type_table_add(struct type_table *table, LLVMMetadataRef type) {
  type_id id = add_type(table, type);
  while (table->unfinished->len || table->callbacks->len) {
    if (table->callbacks->len) {
      finish_callback(table);
      continue;
    }
    LLVMMetadataRef pointer =
        g_ptr_array_steal_index(table->unfinished, table->unfinished->len - 1);
    type_id target = add_type(table, bridge_describe(pointer).type);
    refer(table, add_type(table, pointer) + offsetof(struct tc_type, target), target);
  }
  return id;
}

struct unit_visit {
  struct type_table *table;
  struct unit *unit;
};

static void note_typedef(LLVMMetadataRef source, void *context) {
  const struct unit_visit *visit = context;
  struct debug_node node = bridge_describe(source);
  if (node.tag == DW_TAG_typedef && node.type &&
      !g_hash_table_contains(visit->table->typedef_names, node.type))
    g_hash_table_insert(visit->table->typedef_names, node.type, (char *)node.name);
}

static void note_struct(LLVMMetadataRef source, void *context) {
  const struct unit_visit *visit = context;
  struct debug_node node = bridge_describe(source);
  const char *name = name_of(visit->table, source);
  bool is_record = node.tag == DW_TAG_structure_type || node.tag == DW_TAG_class_type ||
                   node.tag == DW_TAG_union_type;
  if (is_record && *name && !node.is_declaration &&
      !g_hash_table_contains(visit->unit->structs, name))
    g_hash_table_insert(visit->unit->structs, (char *)name,
                        GUINT_TO_POINTER(type_table_add(visit->table, source)));
}

void type_table_add_unit(struct type_table *table, struct unit *unit) {
  if (unit->side == TC_NEW || !table->marked) /* a patch may delete every source */
    table->marked = unit;
  unit->types = table;
  struct unit_visit visit = {table, unit};
  bridge_each_type(unit->module, note_typedef, &visit);
  bridge_each_type(unit->module, note_struct, &visit);
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    LLVMMetadataRef source =
        symbol->is_function ? LLVMGetSubprogram(symbol->value) : bridge_variable_of(symbol->value);
    if (!source || !symbol->is_defined)
      continue;
    struct debug_node node = bridge_describe(source);
    symbol->source_name = *node.name ? node.name : symbol->name;
    symbol->file = node.file + (g_str_has_prefix(node.file, "./") ? 2 : 0);
    symbol->line = node.line;
    if (!symbol->is_function)
      symbol->type = type_table_add(table, node.type);
  }
}
