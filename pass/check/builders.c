/* Finds the builders: unchanged functions that may write what changed code reads. If a call of one
 * is inconclusive, the changed code was not tried on the states that it would have built. */
#include "shapes.h"

/* The variables and kinds of object that changed code, or one of its builders, uses. */
struct inputs {
  GHashTable *variables;
  uint64_t kinds;
};

/* A pointer that is loaded from a variable may be written through. */
static bool may_write_through_operands(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction))
    return LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind;
  return !LLVMIsAGetElementPtrInst(instruction) && !is_sanitizer_check(instruction);
}

static bool refers_to_any(const struct symbol *user, GHashTable *variables) {
  FOR_EACH (const struct symbol *, used, user->references)
    if (g_hash_table_contains(variables, used->definition))
      return true;
  return false;
}

static bool may_write_any(const struct symbol *function, GHashTable *variables) {
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    int count = may_write_through_operands(instruction) ? LLVMGetNumOperands(instruction) : 0;
    for (int i = 0; i < count; i++) {
      const struct symbol *used = g_hash_table_lookup(
          function->unit->by_value, bridge_underlying_object(LLVMGetOperand(instruction, i)));
      if (used && g_hash_table_contains(variables, used->definition))
        return true;
    }
  }
  return false;
}

/* `readers` caches the symbols that are known to write none of `variables`. */
static bool may_change_variables(const struct entry *entry, GHashTable *variables,
                                 GHashTable *readers) {
  FOR_EACH_SYMBOL (symbol, entry->reach) {
    if (g_hash_table_contains(readers, symbol))
      continue;
    if (refers_to_any(symbol, variables) &&
        (!symbol->is_function || may_write_any(symbol, variables)))
      return true;
    g_hash_table_add(readers, symbol);
  }
  return false;
}

/* Assumes that the function changes any object that it takes as non-const, as it may pass the
 * object to code that cannot be analysed. */
static bool may_change_objects(const struct check *check, const struct entry *entry,
                               uint64_t kinds) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct kind *kind = kind_of_part(check, entry, (int)i);
    if (kind && kinds >> kind->number & 1 && !(type_of(signature, i)->flags & TC_TARGET_IS_CONST) &&
        !(member_at(signature, i)->uses & TC_ENDS_OBJECT))
      return true;
  }
  return entry->makes & kinds;
}

static void add_inputs(const struct check *check, struct inputs *inputs,
                       const struct entry *entry) {
  add_state_of_both(check, inputs->variables, entry);
  inputs->kinds |= entry->takes;
}

void list_builders(const struct check *check) {
  json_t *names = json_array();
  json_object_set_new(check->analysis, "builders", names);
  g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) builders = g_hash_table_new(NULL, NULL);
  struct inputs inputs = {variables, 0};
  FOR_EACH (const struct entry *, entry, check->entries)
    if (entry->weight)
      add_inputs(check, &inputs, entry);
  for (bool again = true; again;) {
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    again = false;
    FOR_EACH (struct entry *, entry, check->entries) {
      if (!is_called(entry) || entry->weight || g_hash_table_contains(builders, entry) ||
          !(may_change_objects(check, entry, inputs.kinds) ||
            may_change_variables(entry, variables, readers)))
        continue;
      again = g_hash_table_add(builders, entry);
      add_inputs(check, &inputs, entry);
      json_array_append_new(names, json_text(entry->symbol->source_name));
    }
  }
}
