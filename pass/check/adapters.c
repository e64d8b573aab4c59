/* Chooses what gets an adapter: the C++ functions that reach a change, and all that a caller can do
 * with the classes which they take. Whether it is public is left to the compiler. */
#include "adapters.h"

#include "types/type_builder.h"

#include <string.h>

struct function {
  const struct symbol *symbol;
  struct cxx_call call;
  const char *own_name;
  bool is_chosen;
};

struct lister {
  json_t *adapters;
  GPtrArray *functions;
  GHashTable *definitions; /* of classes, by name; a file may have only a declaration */
  GHashTable *chosen;      /* the names of classes and enums */
  GPtrArray *classes;      /* the chosen classes, in order */
  GHashTable *contained;   /* the classes that lie in containers and fields */
  GPtrArray *all_classes;  /* the keys of `definitions`, sorted */
};

/* If `file` is not a public header, the driver looks for one that contains the name in `word`. */
static void add_adapter(const struct lister *lister, const char *name, const char *code,
                        const struct debug_node *place, bool is_type) {
  json_array_append_new(
      lister->adapters,
      json_pack("{s:o, s:o, s:o, s:i, s:o, s:b}", "name", json_text(name), "code", json_text(code),
                "file", json_text(place->file + (g_str_has_prefix(place->file, "./") ? 2 : 0)),
                "line", place->line, "word", json_text(place->name), "is_type", is_type));
}

static void add_forms(const struct lister *lister, const char *name, GStrv forms,
                      const struct debug_node *place) {
  for (char **code = forms; *code; code++)
    add_adapter(lister, name, *code, place, false);
  g_strfreev(forms);
}

static void note_definition(LLVMMetadataRef node, void *context) {
  const struct lister *lister = context;
  const struct debug_node type = bridge_describe(node);
  if ((type.tag == DW_TAG_class_type || type.tag == DW_TAG_structure_type) &&
      !type.is_declaration && cxx_type_of(node).form == CXX_CLASS &&
      g_hash_table_insert(lister->definitions, (char *)cxx_name_of(node), node))
    g_ptr_array_add(lister->all_classes, (char *)cxx_name_of(node));
}

static void note_parameter_name(LLVMMetadataRef variable, LLVMValueRef address, void *context) {
  (void)address;
  const char **names = context;
  const struct debug_node node = bridge_describe(variable);
  if (node.value > 0 && node.value <= TC_MOST_PARAMETERS)
    names[node.value - 1] = node.name;
}

static const char *usable_name(const char *name, unsigned place) {
  g_autofree char *made_up = g_strdup_printf("argument%u", place);
  return g_intern_string(
      name && *name && strcmp(name, "self") != 0 && strcmp(name, "result") != 0 ? name : made_up);
}

static bool read_parameters(const struct symbol *symbol, struct cxx_call *call) {
  LLVMMetadataRef signature = bridge_describe(LLVMGetSubprogram(symbol->value)).type;
  const unsigned count = signature ? bridge_describe(signature).element_count : 0;
  const char *names[TC_MOST_PARAMETERS] = {0};
  if (count == 0 || count > TC_MOST_PARAMETERS / 2)
    return false;
  bridge_each_local(symbol->value, note_parameter_name, (void *)names);
  call->result = cxx_type_of(bridge_element(signature, 0));
  for (unsigned i = 1; i < count; i++) {
    LLVMMetadataRef type = bridge_element(signature, i);
    if (!type)
      return false;
    if (bridge_describe(type).is_artificial) {
      call->has_object = true;
      call->is_const = cxx_type_of(type).is_const;
      continue;
    }
    call->parameter_names[call->count] = usable_name(names[i - 1], call->count + 1);
    call->parameters[call->count++] = cxx_type_of(type);
  }
  return true;
}

static bool is_constructor_name(const char *name, LLVMMetadataRef class) {
  const char *own = bridge_describe(class).name;
  return strlen(name) == strcspn(own, "<") && g_str_has_prefix(own, name);
}

static void add_function(const struct check *check, const struct lister *lister,
                         struct symbol *symbol, GHashTable *seen) {
  LLVMMetadataRef subprogram = symbol->is_function ? LLVMGetSubprogram(symbol->value) : NULL;
  if (!subprogram || !g_str_has_prefix(symbol->name, "_Z") || !is_project_code(symbol) ||
      (symbol->is_local && !is_header(symbol->file)) || !revision_of(check, symbol, TC_OLD))
    return;
  const struct debug_node node = bridge_describe(subprogram);
  const unsigned scope = node.scope ? bridge_describe(node.scope).tag : 0;
  const bool is_member = scope == DW_TAG_class_type || scope == DW_TAG_structure_type;
  struct function function = {symbol, {.callee = cxx_name_of(subprogram)}, node.name, false};
  struct cxx_call *call = &function.call;
  if (node.is_artificial || !*node.name || *node.name == '~' ||
      (is_member && cxx_type_of(node.scope).form != CXX_CLASS) || !read_parameters(symbol, call))
    return;
  call->owner = is_member ? cxx_name_of(node.scope) : NULL;
  call->callee = call->has_object ? node.name : call->callee;
  if (is_member && is_constructor_name(node.name, node.scope)) {
    call->callee = NULL;
    call->has_object = false;
    function.own_name = "new";
  }
  /* Skip duplicates: a constructor is compiled twice, and an inline function once in each file. */
  if (g_hash_table_add(seen, g_strdup_printf("%s:%u:%s", symbol->file, symbol->line,
                                             call->callee ? symbol->name : call->owner)))
    g_ptr_array_add(lister->functions, g_memdup2(&function, sizeof function));
}

static void choose_class(const struct lister *lister, const char *name) {
  if (g_hash_table_contains(lister->definitions, name) &&
      g_hash_table_add(lister->chosen, (char *)name))
    g_ptr_array_add(lister->classes, (char *)name);
}

static void choose_type(const struct lister *lister, const struct cxx_type *type) {
  if (type->form == CXX_CLASS || type->form == CXX_OWNER)
    choose_class(lister, type->form == CXX_OWNER ? type->element : type->name);
  FOR_EACH (const char *, class, lister->all_classes) {
    if (type->form == CXX_OTHER && type->name && strstr(type->name, class)) {
      g_hash_table_add(lister->contained, (char *)class);
      choose_class(lister, class);
    }
  }
  if (type->form != CXX_ENUM || !g_hash_table_add(lister->chosen, (char *)type->name))
    return;
  const struct debug_node place = bridge_describe(type->node);
  g_autofree char *code = adapter_of_enum(type);
  g_autofree char *name = g_strconcat(cxx_identifier(type->name), "_name", NULL);
  add_adapter(lister, name, code, &place, true);
}

static bool derives_from(const struct lister *lister, const char *name, const char *base) {
  LLVMMetadataRef class = g_hash_table_lookup(lister->definitions, name);
  for (unsigned i = 0; name != base && class && i < bridge_describe(class).element_count; i++) {
    const struct debug_node part = bridge_describe(bridge_element(class, i));
    if (part.tag == DW_TAG_inheritance && derives_from(lister, cxx_type_of(part.type).name, base))
      return true;
  }
  return name == base;
}

/* A method of a base is called on each class that derives from it. */
static bool belongs_to(const struct lister *lister, const struct function *function,
                       const char *class) {
  const struct cxx_call *call = &function->call;
  return call->has_object ? derives_from(lister, class, call->owner) : call->owner == class;
}

static bool makes(const struct cxx_call *call, const char *class) {
  return call->result.name == class ||
         (call->result.form == CXX_OWNER && call->result.element == class);
}

static void choose_function(const struct lister *lister, struct function *function) {
  if (function->is_chosen)
    return;
  function->is_chosen = true;
  choose_class(lister, function->call.owner);
  choose_type(lister, &function->call.result);
  for (unsigned i = 0; i < function->call.count; i++)
    choose_type(lister, &function->call.parameters[i]);
}

static int compare_names(const void *one, const void *other) {
  return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void choose_with_class(const struct lister *lister, const char *class) {
  FOR_EACH (const char *, other, lister->all_classes)
    if (derives_from(lister, other, class) || derives_from(lister, class, other))
      choose_class(lister, other);
  FOR_EACH (struct function *, function, lister->functions)
    if (belongs_to(lister, function, class) || makes(&function->call, class))
      choose_function(lister, function);
  LLVMMetadataRef node = g_hash_table_lookup(lister->definitions, class);
  for (unsigned i = 0; i < bridge_describe(node).element_count; i++) {
    const struct debug_node field = bridge_describe(bridge_element(node, i));
    const struct cxx_type type =
        field.tag == DW_TAG_member ? cxx_type_of(field.type) : (struct cxx_type){0};
    choose_type(lister, &type);
    if (type.form == CXX_CLASS)
      g_hash_table_add(lister->contained, (char *)type.name);
  }
}

static bool is_overloaded(const struct lister *lister, const struct function *function) {
  FOR_EACH (const struct function *, other, lister->functions)
    if (other != function && other->call.owner == function->call.owner &&
        g_strcmp0(other->call.callee, function->call.callee) == 0)
      return true;
  return false;
}

/* Playlist_add, or with overloads Playlist_add_int. A function outside any class or namespace gets
 * the prefix cxx_, so that its adapter does not clash with it. */
static const char *name_for(const struct lister *lister, const struct function *function,
                            const char *owner) {
  static const char *const words[] = {
      [CXX_STRING] = "string", [CXX_STRINGS] = "strings", [CXX_NUMBERS] = "vector"};
  const struct cxx_call *call = &function->call;
  g_autoptr(GString) name = g_string_new(owner ? cxx_identifier(owner) : "");
  g_string_append_printf(name, "%s%s", owner || strstr(call->callee, "::") ? "" : "cxx",
                         owner || !strstr(call->callee, "::") ? "_" : "");
  g_string_append(name, cxx_identifier(owner ? function->own_name : call->callee));
  if (call->callee && !is_overloaded(lister, function))
    return g_intern_string(name->str);
  for (unsigned i = 0; i < call->count; i++) {
    const struct cxx_type *type = &call->parameters[i];
    const char *word = type->form < G_N_ELEMENTS(words) ? words[type->form] : NULL;
    g_string_append_printf(name, "_%s%s%s%s", type->passing == CXX_BY_MOVE ? "moved_" : "",
                           type->form == CXX_NUMBERS ? cxx_identifier(type->element) : "",
                           word ? word : cxx_identifier(type->name),
                           type->passing == CXX_BY_POINTER ? "_pointer" : "");
  }
  return g_intern_string(g_string_append(name, call->is_const ? "_const" : "")->str);
}

static void add_call(const struct lister *lister, const struct function *function,
                     const char *owner) {
  struct cxx_call call = function->call;
  struct debug_node place = bridge_describe(LLVMGetSubprogram(function->symbol->value));
  call.name = name_for(lister, function, owner);
  call.owner = owner;
  place.name = owner ? "" : place.name;
  add_forms(lister, call.name, adapters_of_call(&call), &place);
}

static bool holds_pointer(LLVMMetadataRef class) {
  for (unsigned i = 0; i < bridge_describe(class).element_count; i++) {
    const struct debug_node field = bridge_describe(bridge_element(class, i));
    if (field.tag == DW_TAG_member && cxx_type_of(field.type).passing != CXX_BY_VALUE)
      return true;
  }
  return false;
}

static void add_fields(const struct lister *lister, const char *class, LLVMMetadataRef node) {
  for (unsigned i = 0; i < bridge_describe(node).element_count; i++) {
    const struct debug_node field = bridge_describe(bridge_element(node, i));
    if (field.tag != DW_TAG_member || field.is_static || field.is_artificial || !*field.name)
      continue;
    const struct cxx_type type = cxx_type_of(field.type);
    g_autofree char *getter = g_strconcat(cxx_identifier(class), "_field_", field.name, NULL);
    g_autofree char *setter = g_strconcat(cxx_identifier(class), "_set_field_", field.name, NULL);
    g_autofree char *code =
        holds_pointer(node) ? NULL : adapter_of_setter(setter, class, field.name, &type);
    add_forms(lister, getter, adapters_of_getter(getter, class, field.name, &type), &field);
    if (code)
      add_adapter(lister, setter, code, &field, false);
  }
}

/* The default constructor is tried in any case, since it may be implicit. */
static void add_class(const struct lister *lister, const char *class) {
  LLVMMetadataRef node = g_hash_table_lookup(lister->definitions, class);
  const struct debug_node place = bridge_describe(node);
  g_autofree char *holder = adapter_of_class(class);
  g_autofree char *destructor = adapter_of_destructor(class);
  g_autofree char *type = g_strconcat(cxx_identifier(class), "_object", NULL);
  g_autofree char *maker = g_strconcat(cxx_identifier(class), "_new", NULL);
  g_autofree char *ender = g_strconcat(cxx_identifier(class), "_delete", NULL);
  g_autofree char *text = adapter_of_text(class, node);
  g_autofree char *shower = g_strconcat(cxx_identifier(class), "_text", NULL);
  add_adapter(lister, type, holder, &place, true);
  if (text && g_hash_table_contains(lister->contained, class))
    add_adapter(lister, shower, text, &place, true);
  for (int is_inherited = 0; is_inherited < 2; is_inherited++)
    FOR_EACH (const struct function *, function, lister->functions)
      if (belongs_to(lister, function, class) && (function->call.owner != class) == is_inherited)
        add_call(lister, function, class);
  add_forms(lister, maker, adapters_of_call(&(struct cxx_call){.name = maker, .owner = class}),
            &place);
  add_adapter(lister, ender, destructor, &place, false);
  add_fields(lister, class, node);
}

static void choose_and_list(const struct lister *lister) {
  FOR_EACH (struct function *, function, lister->functions) {
    g_autoptr(GHashTable) reach = reach_of((struct symbol *)function->symbol);
    if (reaches_change(reach))
      choose_function(lister, function);
  }
  /* Also choose the free functions in the file of a chosen one, as they may share its variables. */
  FOR_EACH (struct function *, function, lister->functions)
    FOR_EACH (const struct function *, other, lister->functions)
      if (!function->call.owner && other->is_chosen &&
          other->symbol->unit == function->symbol->unit)
        choose_function(lister, function);
  FOR_EACH (const char *, class, lister->classes)
    choose_with_class(lister, class);
  FOR_EACH (const char *, class, lister->classes)
    add_class(lister, class);
  FOR_EACH (const struct function *, function, lister->functions)
    if (function->is_chosen && !function->call.owner)
      add_call(lister, function, NULL);
}

void list_adapters(const struct check *check) {
  g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) classes = g_ptr_array_new();
  g_autoptr(GHashTable) definitions = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) contained = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) all_classes = g_ptr_array_new();
  struct lister lister = {json_array(), functions, definitions, chosen,
                          classes,      contained, all_classes};
  json_object_set_new(check->analysis, "adapters", lister.adapters);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    add_function(check, &lister, symbol, seen);
  if (functions->len == 0 || check->harness[TC_NEW])
    return;
  FOR_EACH (const struct unit *, unit, check->twin.units)
    if (unit->side == TC_NEW)
      bridge_each_type(unit->module, note_definition, &lister);
  g_ptr_array_sort(all_classes, compare_names);
  choose_and_list(&lister);
}
