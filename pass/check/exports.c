/* Lists what the old revision offered to other files. The driver decides which of it was public. */
#include "exports.h"

#include "types/type_builder.h"

#include <string.h>

static bool is_hidden(const struct symbol *symbol) {
  return LLVMGetVisibility(symbol->value) == LLVMHiddenVisibility;
}

/* Whether any library symbol is not hidden. A static library may be built with everything hidden,
 * and then visibility says nothing about what is public. */
static bool hides_on_purpose(const struct check *check, enum tc_side side) {
  FOR_EACH (const struct symbol *, symbol, check->definitions[side])
    if (!symbol->is_local && !is_hidden(symbol) && is_project_code(symbol) &&
        !unit_definition(symbol->unit, "main"))
      return true;
  return false;
}

static bool is_offered(const struct symbol *symbol) {
  return !symbol->is_local || (symbol->is_function && symbol->file && is_header(symbol->file));
}

static LLVMMetadataRef type_of_symbol(const struct symbol *symbol) {
  LLVMMetadataRef source =
      symbol->is_function ? LLVMGetSubprogram(symbol->value) : bridge_variable_of(symbol->value);
  return source ? bridge_describe(source).type : NULL;
}

/* Whether the number of parameters changed. C++ is exempt, as a new parameter may have a
 * default. */
static bool has_other_parameters(const struct symbol *old, const struct symbol *new) {
  LLVMMetadataRef before = type_of_symbol(old);
  LLVMMetadataRef now = type_of_symbol(new);
  return old->is_function && new->is_function &&before &&now &&
         !g_str_has_prefix(new->name, "_Z") &&
         !LLVMIsFunctionVarArg(LLVMGlobalGetValueType(new->value)) &&
         bridge_describe(before).element_count != bridge_describe(now).element_count;
}

static const char *fate_of(const struct symbol *old, const struct symbol *new, bool hides) {
  if (!new)
    return "gone";
  if (!is_offered(new))
    return "static";
  if (hides && is_hidden(new) && !is_hidden(old))
    return "hidden";
  if (has_other_parameters(old, new))
    return "other-parameters";
  return strcmp(spell(type_of_symbol(old)), spell(type_of_symbol(new))) == 0 ? "kept" : "retyped";
}

static GHashTable *new_definitions_by_name(const struct check *check) {
  GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (is_offered(symbol) || !g_hash_table_contains(by_name, symbol->source_name))
      g_hash_table_insert(by_name, (char *)symbol->source_name, symbol);
  return by_name;
}

static void add_export(json_t *exports, const char *name, const char *fate,
                       const struct symbol *old, const struct symbol *new) {
  json_array_append_new(
      exports, json_pack("{so ss so si so so}", "name", json_text(name), "fate", fate, "file",
                         json_text(old ? old->file : ""), "line", old ? old->line : 0, "old_type",
                         json_text(old ? spell(type_of_symbol(old)) : "an alias"), "new_type",
                         json_text(new ? spell(type_of_symbol(new)) : "")));
}

static bool lists(GList *names, const char *name) {
  return g_list_find_custom(names, name, (GCompareFunc)strcmp) != NULL;
}

void describe_exports(const struct check *check) {
  json_t *exports = json_array();
  json_object_set_new(check->analysis, "exports", exports);
  g_autoptr(GHashTable) now = new_definitions_by_name(check);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GList) old_aliases = aliases_of(check, TC_OLD);
  g_autoptr(GList) new_aliases = aliases_of(check, TC_NEW);
  const bool hides[] = {hides_on_purpose(check, 0), hides_on_purpose(check, 1)};
  FOR_EACH (const struct symbol *, old, check->definitions[TC_OLD]) {
    const char *name = old->source_name;
    if (!is_offered(old) || !is_project_code(old) || (hides[TC_OLD] && is_hidden(old)) ||
        is_harness_code(check, old) || lists(new_aliases, name) ||
        !g_hash_table_add(seen, (char *)name))
      continue;
    const struct symbol *new = old->counterpart;
    if (!new || !is_offered(new) || strcmp(new->source_name, name) != 0)
      new = g_hash_table_lookup(now, name);
    add_export(exports, name, fate_of(old, new, hides[TC_NEW]), old, new);
  }
  for (const GList *alias = old_aliases; alias; alias = alias->next)
    if (!lists(new_aliases, alias->data) && !g_hash_table_contains(now, alias->data))
      add_export(exports, alias->data, "gone", NULL, NULL);
}
