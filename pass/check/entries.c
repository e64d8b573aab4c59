/* Targets are the named functions; else the marked ones; else every public function that can reach
 * a change, and those that share variables with these. Any other public function that shares
 * variables with a target may be called to set up state. */
#include "check.h"

#include "worker/plan.h"

#include <string.h>

static void note_privacy(const struct check *check) {
  const json_t *names = json_object_get(check->plan, "header_names");
  g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < json_array_size(names); i++)
    g_hash_table_add(declared, (char *)json_string_value(json_array_get(names, i)));
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    bool is_in_header = symbol->file && is_header(symbol->file);
    bool is_visible = !symbol->is_local || (is_in_header && symbol->is_function);
    symbol->is_private = !is_visible || !is_project_code(symbol) ||
                         strcmp(symbol->name, "main") == 0 ||
                         (json_is_array(names) && !g_hash_table_contains(declared, symbol->name));
  }
}

static struct entry *add_entry(struct check *check, struct symbol *symbol, uint64_t flags) {
  struct entry *entry = g_new(struct entry, 1);
  *entry = (struct entry){.symbol = symbol, .flags = flags, .reach = reach_of(symbol)};
  g_ptr_array_add(check->entries, entry);
  return entry;
}

/* An inline function has a copy in each file that includes it, and one is enough. */
static bool is_first_copy(GHashTable *seen, const struct symbol *symbol) {
  return g_hash_table_add(seen,
                          g_strconcat(symbol->file ? symbol->file : "", ":", symbol->name, NULL));
}

static bool is_named(const struct check *check, const struct symbol *symbol) {
  const json_t *names = json_object_get(check->plan, "functions");
  for (size_t i = 0; i < json_array_size(names); i++)
    if (strcmp(json_string_value(json_array_get(names, i)), symbol->source_name) == 0)
      return true;
  return false;
}

static void add_candidates(struct check *check) {
  bool has_names = json_array_size(json_object_get(check->plan, "functions")) > 0;
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* Copies that the old revision has too come first. */
  for (int is_paired = 1; is_paired >= 0; is_paired--) {
    FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
      bool is_chosen = has_names ? is_named(check, symbol) : symbol->marks & MARK_DIFF;
      if (symbol->is_function && !symbol->counterpart == !is_paired &&
          (is_chosen || (is_paired && !symbol->is_private)) && is_first_copy(seen, symbol))
        add_entry(check, symbol, is_chosen ? TC_IS_TARGET | TC_IS_STRICT : 0);
    }
  }
}

static bool reaches_change(GHashTable *reach) {
  GHashTableIter members;
  void *symbol;
  g_hash_table_iter_init(&members, reach);
  while (g_hash_table_iter_next(&members, &symbol, NULL))
    if (((const struct symbol *)symbol)->is_changed)
      return true;
  return false;
}

static bool is_state(const struct symbol *symbol) {
  return !symbol->is_function && !symbol->is_constant;
}

static void add_all(GHashTable *to, GHashTable *from, bool only_state) {
  GHashTableIter members;
  void *symbol;
  g_hash_table_iter_init(&members, from);
  while (g_hash_table_iter_next(&members, &symbol, NULL))
    if (!only_state || is_state(symbol))
      g_hash_table_add(to, symbol);
}

static bool overlaps(GHashTable *state, GHashTable *reach) {
  GHashTableIter members;
  void *symbol;
  g_hash_table_iter_init(&members, reach);
  while (g_hash_table_iter_next(&members, &symbol, NULL))
    if (is_state(symbol) && g_hash_table_contains(state, symbol))
      return true;
  return false;
}

/* What a constructor does to a function's variables is part of that function's behaviour. */
static void include_constructors(const struct check *check) {
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!(symbol->marks & MARK_CONSTRUCTOR))
      continue;
    g_autoptr(GHashTable) reach = reach_of(symbol);
    FOR_EACH (struct entry *, entry, check->entries)
      if (overlaps(reach, entry->reach))
        add_all(entry->reach, reach, false);
  }
}

static bool calls_indirectly(GHashTable *reach) {
  GHashTableIter members;
  void *symbol;
  g_hash_table_iter_init(&members, reach);
  while (g_hash_table_iter_next(&members, &symbol, NULL))
    if (((const struct symbol *)symbol)->indirect_calls->len > 0)
      return true;
  return false;
}

/* A call through a pointer may reach any function that another entry can leave in shared state. */
static void include_stored_functions(const struct check *check, struct entry *entry) {
  g_autoptr(GHashTable) candidates = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct entry *, other, check->entries)
    if (other != entry && overlaps(entry->reach, other->reach))
      add_all(candidates, other->reach, false);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (symbol->is_function && symbol->is_address_taken &&
        g_hash_table_contains(candidates, symbol) && !g_hash_table_contains(entry->reach, symbol)) {
      g_autoptr(GHashTable) reach = reach_of(symbol);
      add_all(entry->reach, reach, false);
    }
  }
}

bool is_called(const struct entry *entry) {
  return !entry->obstacle && entry->is_needed;
}

void choose_entries(struct check *check) {
  note_privacy(check);
  add_candidates(check);
  include_constructors(check);
  FOR_EACH (struct entry *, entry, check->entries)
    if (entry->flags & TC_IS_TARGET && calls_indirectly(entry->reach))
      include_stored_functions(check, entry);
  bool is_automatic = json_array_size(json_object_get(check->plan, "functions")) == 0;
  FOR_EACH (struct entry *, entry, check->entries)
    is_automatic &= !(entry->flags & TC_IS_TARGET);

  json_object_set_new(check->analysis, "automatic", json_boolean(is_automatic));

  g_autoptr(GHashTable) state = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct entry *, entry, check->entries) {
    entry->is_needed = (is_automatic || entry->flags & TC_IS_TARGET) &&
                       (reaches_change(entry->reach) || !entry->symbol->counterpart);
    if (entry->is_needed) {
      entry->flags |= TC_IS_TARGET;
      add_all(state, entry->reach, true);
    }
  }
  g_autoptr(GHashTable) made_types = NULL;
  FOR_EACH (struct entry *, entry, check->entries) {
    bool is_helper = !entry->is_needed && overlaps(state, entry->reach);
    if (!entry->is_needed && !is_helper)
      continue;
    made_types = made_types ? made_types : find_made_types(check);
    examine_arguments(check, entry, made_types);
    entry->is_needed = true;
    entry->flags |= overlaps(entry->reach, entry->reach) ? TC_HAS_STATE : 0;
    entry->flags |= is_automatic ? TC_IS_TARGET : 0;
  }
}
