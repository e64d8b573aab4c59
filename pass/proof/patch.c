/* Proves a patch from the bottom of the call graph up. A function that both revisions have and call
 * alike is an event to its callers, and has a proof of its own. Any other is absorbed: its body
 * becomes part of each caller, which then needs a proof even if it is unchanged. */
#include "proof.h"

#include "fields.h"
#include "meanings.h"

enum { MOST_CLIMBS = 2, MOST_CALLERS = 8, MOST_RETRIES = 3, LARGEST_SUSPECT = 3000 };

/* But for `absorbed`, the tables hold symbols of the new revision. */
struct patch {
  const struct check *check;
  GHashTable *absorbed;
  GHashTable *open;   /* to how many callees in a row were absorbed because their proofs failed */
  GHashTable *passed; /* same as before, if all that they reach is */
  GHashTable *failed; /* to the reason */
};

static const struct symbol *on_new_side(const struct symbol *symbol) {
  return symbol->unit->side == TC_NEW ? symbol : symbol->counterpart;
}

static GPtrArray *users_of(const struct check *check, const struct symbol *symbol) {
  GPtrArray *users = g_ptr_array_new();
  FOR_EACH (struct symbol *, user, check->definitions[symbol->unit->side])
    FOR_EACH (const struct symbol *, used, user->references)
      if (used->definition == symbol && !g_ptr_array_find(users, user, NULL))
        g_ptr_array_add(users, user);
  return users;
}

GPtrArray *only_callers_of(const struct check *check, const struct symbol *function) {
  const struct symbol *new = on_new_side(function);
  const bool is_private = new ? new->is_private : function->file && !is_header(function->file);
  return function->is_local && is_private && !function->is_address_taken && !function->marks &&
                 !function->is_kept && !is_chosen(check, function)
             ? users_of(check, function)
             : NULL;
}

static void reopen_users(const struct patch *patch, const struct symbol *function, unsigned climbs,
                         GHashTable *seen) {
  g_autoptr(GPtrArray) users = users_of(patch->check, function);
  FOR_EACH (struct symbol *, user, users) {
    if (!g_hash_table_add(seen, user))
      continue;
    if (g_hash_table_contains(patch->absorbed, user)) {
      reopen_users(patch, user, climbs, seen);
    } else if (user->is_function && !g_hash_table_contains(patch->failed, on_new_side(user))) {
      g_hash_table_remove(patch->passed, on_new_side(user));
      g_hash_table_insert(patch->open, (void *)on_new_side(user), GUINT_TO_POINTER(climbs));
    }
  }
}

static bool absorb(const struct patch *patch, struct symbol *function, unsigned climbs) {
  g_autoptr(GPtrArray) callers = only_callers_of(patch->check, function);
  g_autoptr(GPtrArray) old_callers = only_callers_of(patch->check, function->counterpart);
  if (!callers || !old_callers || !can_inline(function) || !can_inline(function->counterpart) ||
      g_ptr_array_find(callers, function, NULL) || callers->len == 0 || climbs > MOST_CLIMBS ||
      (climbs > 0 && callers->len > MOST_CALLERS))
    return false;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_hash_table_add(patch->absorbed, function);
  g_hash_table_add(patch->absorbed, function->counterpart);
  reopen_users(patch, function, climbs, seen);
  reopen_users(patch, function->counterpart, climbs, seen);
  return true;
}

/* A member of `set` other than the function that either of its revisions leads to, or NULL. */
static const struct symbol *find_in_reach(struct symbol *function, GHashTable *set) {
  g_autoptr(GHashTable) reach = reach_of(function);
  add_reach(reach, function->counterpart);
  const struct symbol *found = NULL;
  FOR_EACH_SYMBOL (symbol, reach)
    if (on_new_side(symbol) != function && g_hash_table_contains(set, on_new_side(symbol)) &&
        (!found || g_strcmp0(symbol->name, found->name) < 0))
      found = symbol;
  return found;
}

static bool add_suspects(GHashTable *inlined, const GPtrArray *suspects) {
  bool has_more = false;
  FOR_EACH (struct symbol *, callee, suspects) {
    struct symbol *other = callee->counterpart;
    if (other && can_inline(callee) && can_inline(other) &&
        bridge_count_instructions(callee->value) <= LARGEST_SUSPECT) {
      has_more |= g_hash_table_add(inlined, callee);
      g_hash_table_add(inlined, other);
    }
  }
  return has_more;
}

/* Returns NULL, or why the first attempt failed. */
static char *why_unproved(const struct patch *patch, const struct symbol *function) {
  char *reason = NULL;
  for (enum cut_style style = CUT_AT_HEAD; style <= CUT_AFTER_TEST; style++) {
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    FOR_EACH_SYMBOL (callee, patch->absorbed)
      g_hash_table_add(inlined, callee);
    struct attempt attempt = {.inlined = inlined, .style = style, .suspects = suspects};
    for (int retry = 0; retry == 0 || (retry <= MOST_RETRIES && add_suspects(inlined, suspects));
         retry++) {
      if (runs_in_step(function, &attempt)) {
        g_free(reason);
        return NULL;
      }
      reason = reason ? reason : g_strdup(why_given_up());
    }
    if (!attempt.has_loop_out_of_step)
      break;
  }
  return reason;
}

static bool fails_by_reach(const struct patch *patch, struct symbol *function) {
  const struct symbol *unproved = find_in_reach(function, patch->failed);
  if (unproved)
    g_hash_table_insert(patch->failed, function,
                        g_strdup_printf("it depends on %s", unproved->source_name));
  return unproved;
}

static void settle(const struct patch *patch, struct symbol *function) {
  const unsigned climbs = GPOINTER_TO_UINT(g_hash_table_lookup(patch->open, function));
  g_hash_table_remove(patch->open, function);
  if (fails_by_reach(patch, function))
    return;
  const bool is_called_alike = stands_for_counterpart(function);
  g_autofree char *reason =
      is_called_alike ? why_unproved(patch, function) : g_strdup("its signature changed");
  if (!reason)
    g_hash_table_add(patch->passed, function);
  else if (is_out_of_time() || !absorb(patch, function, climbs + is_called_alike))
    g_hash_table_insert(patch->failed, function, g_steal_pointer(&reason));
}

static void settle_callees_first(const struct patch *patch, struct symbol *symbol,
                                 GHashTable *seen) {
  if (!g_hash_table_add(seen, symbol))
    return;
  FOR_EACH (const struct symbol *, used, symbol->references)
    if (used->definition)
      settle_callees_first(patch, used->definition, seen);
  if (g_hash_table_contains(patch->open, symbol))
    settle(patch, symbol);
}

/* A function also counts as changed for what surrounds it, such as when it runs as a constructor.
 */
static bool differs_only_in_code(const struct symbol *function) {
  const struct symbol *old = function->counterpart;
  if (!function->is_function || !old || function->is_kept || old->is_kept ||
      (function->marks | old->marks) & MARK_CONSTRUCTOR)
    return false;
  if (old->shape != function->shape || old->references->len != function->references->len)
    return true;
  FOR_EACH (const struct symbol *, used, function->references) {
    const struct symbol *before = old->references->pdata[used_index];
    if (used->definition
            ? !before->definition || used->definition->counterpart != before->definition
            : before->definition || g_strcmp0(used->name, before->name) != 0)
      return true;
  }
  return false;
}

static void open_changes(const struct patch *patch) {
  const struct check *check = patch->check;
  g_autoptr(GHashTable) altered = g_hash_table_new(NULL, NULL);
  undo_reordering(check->twin.units, altered);
  const char *redefined = find_redefined_name(check->twin.units);
  for (int side = 0; side < TC_SIDES; side++)
    FOR_EACH (struct symbol *, symbol, check->definitions[side])
      if (symbol->is_function && !symbol->counterpart)
        g_hash_table_add(patch->absorbed, symbol);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!symbol->is_changed && !(symbol->counterpart && g_hash_table_contains(altered, symbol)))
      continue;
    if (redefined)
      g_hash_table_insert(patch->failed, symbol,
                          g_strdup_printf("%s is defined in another way", redefined));
    else if (symbol->is_changed && !differs_only_in_code(symbol))
      g_hash_table_insert(patch->failed, symbol, g_strdup("data, a type or its role changed"));
    else
      g_hash_table_insert(patch->open, symbol, GUINT_TO_POINTER(0));
  }
}

static void settle_all(const struct patch *patch) {
  const GPtrArray *definitions = patch->check->definitions[TC_NEW];
  while (g_hash_table_size(patch->open) > 0) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct symbol *, symbol, definitions)
      if (g_hash_table_contains(patch->open, symbol))
        settle_callees_first(patch, symbol, seen);
  }
  /* In a cycle of calls, a proof may have come before the failure that it depends on. */
  FOR_EACH (struct symbol *, symbol, definitions)
    if (g_hash_table_contains(patch->passed, symbol) && fails_by_reach(patch, symbol))
      g_hash_table_remove(patch->passed, symbol);
}

/* `path` has the absorbed functions on the way here. */
static bool is_proved(const struct patch *patch, const struct symbol *symbol, GHashTable *path) {
  if (!g_hash_table_contains(patch->absorbed, symbol))
    return g_hash_table_contains(patch->passed, on_new_side(symbol));
  if (g_hash_table_contains(patch->failed, symbol) || !g_hash_table_add(path, (void *)symbol))
    return false;
  g_autoptr(GPtrArray) users = users_of(patch->check, symbol);
  bool are_proved = users->len > 0 && !is_chosen(patch->check, symbol);
  FOR_EACH (const struct symbol *, user, users)
    are_proved = are_proved && is_proved(patch, user, path);
  g_hash_table_remove(path, symbol);
  return are_proved;
}

static bool is_pair_proved(const struct patch *patch, const struct symbol *symbol) {
  g_autoptr(GHashTable) path = g_hash_table_new(NULL, NULL);
  return is_proved(patch, symbol, path) &&
         (!symbol->counterpart || is_proved(patch, symbol->counterpart, path));
}

static void describe(const struct patch *patch, json_t *answer) {
  json_t *proved = json_array();
  json_t *unproved = json_array();
  const struct symbol *function = NULL;
  bool is_function_proved = false;
  FOR_EACH (const struct stretch *, stretch, patch->check->twin.stretches) {
    if (stretch->function != function)
      is_function_proved = is_pair_proved(patch, function = stretch->function);
    if (is_function_proved)
      json_array_append_new(proved, json_integer(stretch_index));
  }
  FOR_EACH (const struct symbol *, symbol, patch->check->definitions[TC_NEW]) {
    const char *reason = g_hash_table_lookup(patch->failed, symbol);
    if (reason || (symbol->is_changed && !is_pair_proved(patch, symbol)))
      json_array_append_new(
          unproved, json_pack("{so so}", "name", json_text(symbol->source_name), "reason",
                              json_text(reason ? reason : "not all of its callers are proved")));
  }
  json_object_set_new(answer, "proved", proved);
  json_object_set_new(answer, "unproved", unproved);
}

void prove_patch(const struct check *check, json_t *answer) {
  g_autoptr(GHashTable) absorbed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) failed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  const struct patch patch = {check, absorbed, open, passed, failed};
  open_changes(&patch);
  settle_all(&patch);
  describe(&patch, answer);
}
