/* A function that is hidden, or that only an internal header declares, has all its callers in the
 * project. They meet its preconditions, and a patch may change those together with the callers. So
 * such a function is mostly reached through its callers, and not called directly. */
#include "executables.h"

#include "shapes.h"

#include <string.h>

void hide_internal_headers(const struct check *check) {
  const json_t *paths = json_object_get(check->plan, "internal_headers");
  for (size_t i = 0; i < json_array_size(paths); i++)
    type_table_hide_header(check->twin.types, json_string_value(json_array_get(paths, i)));
}

bool has_changed_caller(const struct check *check, const struct symbol *function) {
  FOR_EACH (const struct symbol *, user, check->definitions[TC_NEW])
    if (user != function && (user->is_changed || !user->counterpart))
      FOR_EACH (const struct symbol *, used, user->references)
        if (used->definition == function)
          return true;
  return false;
}

static bool leads_to_object(const struct tc_type *type) {
  while (is_pointer(type) && tc_target_of(type))
    type = tc_target_of(type);
  return type && (type->kind == TC_STRUCT || type->kind == TC_UNION || type->kind == TC_OPAQUE);
}

static bool deals_in_objects(struct check *check, const struct symbol *function) {
  const type_id id = describe_function(check, function);
  const struct tc_type *signature = type_table_get(check->twin.types, id);
  bool deals = leads_to_object(tc_target_of(signature));
  for (uint32_t i = 0; i < signature->member_count; i++)
    deals |= leads_to_object(type_of(signature, i));
  return deals;
}

bool uses_variables(struct symbol *function) {
  g_autoptr(GHashTable) reach = reach_of(function);
  FOR_EACH_SYMBOL (symbol, reach)
    if (is_state(symbol))
      return true;
  return false;
}

/* Whether an internal symbol must be reached only through its callers. In a program, a function
 * that uses no variables needs no set-up by main, so it is called directly as a library's is. */
static bool needs_its_callers(struct check *check, struct symbol *symbol, bool is_program) {
  if (!symbol->is_function)
    return !is_program;
  return (deals_in_objects(check, symbol) ||
          (symbol->is_changed && has_changed_caller(check, symbol))) &&
         (!is_program || uses_variables(symbol));
}

static bool is_hidden(const struct symbol *symbol) {
  return !symbol->is_local && LLVMGetVisibility(symbol->value) == LLVMHiddenVisibility;
}

static GHashTable *find_internal_symbols(const struct check *check) {
  const json_t *list = json_object_get(check->plan, "internal_names");
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTable *internal = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < json_array_size(list); i++)
    g_hash_table_add(names, (char *)json_string_value(json_array_get(list, i)));
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (!symbol->is_private && (g_hash_table_contains(names, symbol->name) || is_hidden(symbol)))
      g_hash_table_add(internal, symbol);
  return internal;
}

void hide_internal_functions(struct check *check) {
  g_autoptr(GHashTable) internal = find_internal_symbols(check);
  g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
  const bool is_program = json_is_true(json_object_get(check->plan, "is_program"));
  const bool can_run_main = json_object_get(check->plan, "guests") != NULL;
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (g_hash_table_size(internal) > 0 &&
        (is_program ? can_run_main && strcmp(symbol->name, "main") == 0
                    : !symbol->is_private && !g_hash_table_contains(internal, symbol)))
      add_reach(reached, symbol);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (g_hash_table_contains(internal, symbol) && g_hash_table_contains(reached, symbol))
      symbol->is_private = needs_its_callers(check, symbol, is_program);
}
