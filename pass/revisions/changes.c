/* Recognises renamed statics, and decides which definitions changed. */
#include "unit.h"

#include <string.h>

bool make_counterparts(struct symbol *new_symbol, struct symbol *old_symbol) {
  if (!old_symbol || old_symbol->counterpart || new_symbol->counterpart ||
      old_symbol->is_function != new_symbol->is_function)
    return false;
  new_symbol->counterpart = old_symbol;
  old_symbol->counterpart = new_symbol;
  return true;
}

static bool is_unpaired_static(const struct symbol *symbol) {
  return symbol->is_defined && symbol->is_local && !symbol->counterpart;
}

static bool has_same_shape(const struct symbol *new) {
  const struct symbol *old = new->counterpart;
  return old && old->shape == new->shape && old->references->len == new->references->len;
}

/* Where two bodies are the same but for the name of a static, the static was renamed. */
static void pair_renamed_in(const struct symbol *new) {
  for (guint i = 0; has_same_shape(new) && i < new->references->len; i++) {
    struct symbol *now = new->references->pdata[i];
    struct symbol *before = new->counterpart->references->pdata[i];
    if (is_unpaired_static(now) && is_unpaired_static(before) && make_counterparts(now, before))
      pair_renamed_in(now);
  }
}

/* A renamed function may also be known by its body alone, if that is unique. */
static void pair_same_bodies(const GPtrArray *new_symbols, const GPtrArray *old_symbols) {
  g_autoptr(GHashTable) by_shape = g_hash_table_new(g_int64_hash, g_int64_equal);
  FOR_EACH (struct symbol *, old, old_symbols)
    if (old->is_function && is_unpaired_static(old))
      g_hash_table_insert(by_shape, &old->shape,
                          g_hash_table_contains(by_shape, &old->shape) ? NULL : old);
  FOR_EACH (struct symbol *, new, new_symbols)
    if (new->is_function && is_unpaired_static(new))
      make_counterparts(new, g_hash_table_lookup(by_shape, &new->shape));
}

void pair_renamed(const GPtrArray *new_symbols, const GPtrArray *old_symbols) {
  FOR_EACH (struct symbol *, new, new_symbols)
    pair_renamed_in(new);
  pair_same_bodies(new_symbols, old_symbols);
  FOR_EACH (struct symbol *, new, new_symbols)
    pair_renamed_in(new);
}

static bool same_reference(const struct symbol *old_use, const struct symbol *new_use,
                           bool sees_whole_program) {
  const struct symbol *before = old_use->definition;
  const struct symbol *now = new_use->definition;
  if (before && now)
    return before->counterpart == now && !(now->is_constant && now->is_changed);
  /* One file cannot tell whether the other revision has the definition somewhere else. */
  return (!sees_whole_program || (!before && !now)) && !new_use->is_local && !old_use->is_local &&
         strcmp(old_use->name, new_use->name) == 0;
}

/* Code that writes to it through a cast is the same as before, and now faults. */
static bool became_read_only(const struct symbol *symbol) {
  return !symbol->is_function && LLVMIsGlobalConstant(symbol->value) &&
         !symbol->counterpart->is_constant && LLVMGetFirstUse(symbol->value);
}

static bool differs(const struct symbol *new, bool sees_whole_program) {
  if (!has_same_shape(new) || (sees_whole_program && became_read_only(new)))
    return true;
  for (guint i = 0; i < new->references->len; i++)
    if (!same_reference(new->counterpart->references->pdata[i], new->references->pdata[i],
                        sees_whole_program))
      return true;
  return false;
}

static void compare_meanings(struct symbol *new) {
  new->is_retyped = is_retyped(new);
  if (new->is_retyped || (new->is_function &&has_same_shape(new) && uses_retyped_field(new)))
    new->is_changed = new->counterpart->is_changed = true;
}

/* A changed constant changes whatever uses it, other constants included. */
void find_changes(const GPtrArray *new_symbols, bool sees_whole_program) {
  FOR_EACH (struct symbol *, new, new_symbols)
    if (new->counterpart && !new->is_test)
      compare_meanings(new);
  for (bool again = true; again;) {
    again = false;
    FOR_EACH (struct symbol *, new, new_symbols) {
      if (new->counterpart && !new->is_changed && differs(new, sees_whole_program)) {
        new->is_changed = new->counterpart->is_changed = true;
        again |= new->is_constant;
      }
    }
  }
}
