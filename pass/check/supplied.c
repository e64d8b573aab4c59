/* A project may leave a function for its user to define, as an embedded printf does with _putchar.
 * A generated callback stands in for it if only_takes_in allows. */
#include "caller.h"
#include "types/made_up.h"

#include <dlfcn.h>
#include <string.h>

/* A file that was not compiled, such as one in assembly, may define it after all. */
static bool is_named_elsewhere(const struct check *check, const char *name) {
  g_autofree char *root = root_of_new_revision(check);
  const json_t *paths = json_object_get(check->plan, "uncompiled");
  for (size_t i = 0; root && i < json_array_size(paths); i++) {
    g_autofree char *path =
        g_build_filename(root, json_string_value(json_array_get(paths, i)), NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &text, &size, NULL) || memmem(text, size, name, strlen(name)))
      return true;
  }
  return !root || !json_is_array(paths);
}

static bool is_defined_on_a_side(const struct check *check, const char *name) {
  FOR_EACH (const struct unit *, unit, check->twin.units)
    if (unit_definition(unit, name))
      return true;
  return false;
}

/* Whether the header declares a public function that the project defines. If not, it probably
 * belongs to another library whose header was copied into the tree. */
static bool declares_own_functions(struct check *check, const char *header) {
  FOR_EACH (const struct symbol *, function, check->definitions[TC_NEW])
    if (function->is_function && !function->is_private && !function->is_local &&
        is_named_in_file(check, header, function->source_name))
      return true;
  return false;
}

static bool is_left_to_user(struct check *check, const struct symbol *symbol) {
  LLVMMetadataRef subprogram = symbol->is_function && symbol->value && !symbol->definition
                                   ? LLVMGetSubprogram(symbol->value)
                                   : NULL;
  if (!subprogram || !LLVMGetFirstUse(symbol->value) ||
      libc_kind_of(symbol->name) != LIBC_UNKNOWN || symbol->marks & MARK_PURE ||
      symbol->is_address_taken ||
      ir_has_attribute(symbol->value, LLVMAttributeFunctionIndex, "noreturn"))
    return false;
  const char *file = bridge_describe(subprogram).file;
  bool is_in_libc = dlsym(RTLD_DEFAULT, symbol->name); /* old code declares libc's itself */
  return *file && !g_path_is_absolute(file) && !is_in_libc &&
         !is_defined_on_a_side(check, symbol->name) && declares_own_functions(check, file) &&
         !is_named_elsewhere(check, symbol->name);
}

/* Accepts a writer, an allocator, or a void function with only values and const pointers as
 * parameters. For any other, there is no telling what the real one would return or write. */
static bool only_takes_in(const struct tc_member *function) {
  const struct tc_type *signature = tc_target_of(tc_type_of(function));
  if (!can_generate_callback(signature))
    return false;
  if (function->variety == TC_WRITES || function->variety == TC_ALLOCATES)
    return true;
  for (uint32_t i = 0; i < signature->member_count; i++)
    if (!type_of(signature, i) ||
        (is_pointer(type_of(signature, i)) && !(type_of(signature, i)->flags & TC_TARGET_IS_CONST)))
      return false;
  return function->variety == TC_VISITS && !tc_target_of(signature);
}

static type_id list_with_styles(struct type_table *types, const GArray *functions) {
  type_id list = made_up_signature(types, (const void *)functions->data, functions->len);
  for (guint i = 0; i < functions->len; i++)
    assign_callback_style(type_table_get(types, list), i);
  return list;
}

static GArray *find_candidates(struct check *check) {
  GArray *candidates = g_array_new(false, false, sizeof(struct made_up_parameter));
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (const struct unit *, unit, check->twin.units) {
    FOR_EACH (const struct symbol *, symbol, unit->symbols) {
      if (g_hash_table_contains(seen, symbol->name) || !is_left_to_user(check, symbol))
        continue;
      g_hash_table_add(seen, symbol->name);
      struct made_up_parameter function = {
          symbol->name, "", made_up_callback(check->twin.types, LLVMGetSubprogram(symbol->value))};
      g_array_append_val(candidates, function);
    }
  }
  return candidates;
}

static void route_calls_of(struct twin *twin, const char *name, unsigned index) {
  struct ir *ir = &twin->ir;
  FOR_EACH (const struct unit *, unit, twin->units) {
    const struct symbol *symbol = unit_find(unit, name);
    g_autoptr(GPtrArray) calls = ir_calls_to(symbol ? symbol->value : NULL);
    FOR_EACH (LLVMValueRef, call, calls) {
      ir_position_before(ir, call);
      LLVMSetOperand(call, LLVMGetNumOperands(call) - 1,
                     IR_HOOK(ir, "__twincall_supplied", ir->pointer, ir_number(ir, index)));
    }
  }
}

type_id route_supplied_functions(struct check *check) {
  struct type_table *types = check->twin.types;
  if (check->harness[TC_NEW])
    return 0;
  g_autoptr(GArray) functions = find_candidates(check);
  const struct tc_type *all = type_table_get(types, list_with_styles(types, functions));
  for (guint i = functions->len; i-- > 0;)
    if (!only_takes_in(member_at(all, i)))
      g_array_remove_index(functions, i);
  g_array_set_size(functions, MIN(functions->len, TC_MOST_SUPPLIED));
  for (guint i = 0; i < functions->len; i++)
    route_calls_of(&check->twin, g_array_index(functions, struct made_up_parameter, i).name, i);
  return functions->len ? list_with_styles(types, functions) : 0;
}
