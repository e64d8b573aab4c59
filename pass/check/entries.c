/* Targets are the named functions; else the marked ones; else every public function that can reach
 * a change. Any other public function that shares variables or objects with a target is called
 * too, to set up state and to read it. */
#include "executables.h"
#include "shapes.h"

#include <string.h>

enum { WEIGHT_OF_A_CHANGE = 1 << 16, FAVOUR_FOR_CHANGED_ENTRY = 4 };

/* `libraries` holds the files that define an extern function, such as a single-header library. */
static bool is_internal(const struct symbol *function, GHashTable *libraries) {
  return decide((struct evidence){
      .code = yes_if(g_hash_table_contains(libraries, function->file)),
      .name = yes_if(name_suggests(function->source_name, HINT_INTERNAL)),
  });
}

/* A static function in a header is public, unless the header uses it itself and either defines
 * extern functions too or names it like _grow or vec__grow. */
static GHashTable *find_helpers_in_headers(const struct check *check) {
  GHashTable *helpers = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) libraries = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (symbol->is_function && symbol->file && !symbol->is_local && !symbol->is_inline &&
        !ir_has_attribute(symbol->value, LLVMAttributeFunctionIndex, "inlinehint"))
      g_hash_table_add(libraries, (char *)symbol->file);
  FOR_EACH (struct symbol *, user, check->definitions[TC_NEW])
    FOR_EACH (struct symbol *, used, user->references)
      if (used->is_local && used->is_function && used->file &&
          g_strcmp0(used->file, user->file) == 0 && used != user && is_internal(used, libraries))
        g_hash_table_add(helpers, used);
  return helpers;
}

static void note_privacy(struct check *check) {
  const json_t *names = json_object_get(check->plan, "header_names");
  g_autoptr(GHashTable) helpers = find_helpers_in_headers(check);
  g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < json_array_size(names); i++)
    g_hash_table_add(declared, (char *)json_string_value(json_array_get(names, i)));
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    bool is_in_header = symbol->file && is_header(symbol->file);
    bool is_visible = !symbol->is_local || (is_in_header && symbol->is_function &&
                                            !g_hash_table_contains(helpers, symbol));
    symbol->is_private = !is_visible || !is_project_code(symbol) ||
                         strcmp(symbol->name, "main") == 0 ||
                         (json_is_array(names) && !g_hash_table_contains(declared, symbol->name) &&
                          !can_stand_alone(check, symbol));
  }
  hide_internal_functions(check);
}

struct entry *add_entry(struct check *check, struct symbol *symbol, uint64_t flags) {
  struct entry *entry = g_new(struct entry, 1);
  flags |= json_is_array(json_object_get(check->plan, "header_names")) ? 0 : TC_HAS_NO_HEADER;
  *entry = (struct entry){.symbol = symbol, .flags = flags, .reach = reach_of(symbol)};
  g_ptr_array_add(check->entries, entry);
  return entry;
}

/* A static function of a header has a copy in each file that includes it, and one is enough. */
static bool is_first_copy(GHashTable *seen, const struct symbol *symbol) {
  g_autofree char *file = g_canonicalize_filename(symbol->file ? symbol->file : "", "/");
  return g_hash_table_add(seen, g_strconcat(file, ":", symbol->name, NULL));
}

bool is_chosen(const struct check *check, const struct symbol *symbol) {
  const json_t *names = json_object_get(check->plan, "functions");
  for (size_t i = 0; i < json_array_size(names); i++)
    if (strcmp(json_string_value(json_array_get(names, i)), symbol->source_name) == 0)
      return true;
  return json_array_size(names) == 0 && symbol->marks & MARK_DIFF;
}

static void add_candidates(struct check *check) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* Paired functions go first, so that is_first_copy keeps a copy that the old revision has too. */
  for (int is_paired = 1; is_paired >= 0; is_paired--) {
    FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
      if (!symbol->is_function || (revision_of(check, symbol, TC_OLD) != NULL) != is_paired)
        continue;
      bool is_public = is_paired && !symbol->is_private && !(symbol->marks & MARK_INVARIANT);
      if ((is_chosen(check, symbol) || is_public) && is_first_copy(seen, symbol))
        add_entry(check, symbol, is_chosen(check, symbol) ? TC_IS_TARGET | TC_IS_STRICT : 0);
    }
  }
}

bool reaches_change(GHashTable *reach) {
  FOR_EACH_SYMBOL (symbol, reach)
    if (symbol->is_changed)
      return true;
  return false;
}

bool is_state(const struct symbol *symbol) {
  return !symbol->is_function &&
         (!symbol->is_constant || (symbol->counterpart && !symbol->counterpart->is_constant));
}

static void add_state(GHashTable *state, GHashTable *reach) {
  FOR_EACH_SYMBOL (symbol, reach)
    if (is_state(symbol))
      g_hash_table_add(state, symbol);
}

static bool overlaps(GHashTable *state, GHashTable *reach) {
  FOR_EACH_SYMBOL (symbol, reach)
    if (is_state(symbol) && g_hash_table_contains(state, symbol))
      return true;
  return false;
}

static bool has_variables(const struct entry *entry) {
  return overlaps(entry->reach, entry->reach);
}

static uint64_t kinds_of(const struct entry *entry) {
  return entry->takes | entry->makes;
}

/* Adds a constructor or invariant to the reach of each entry whose state it touches, so that a
 * change to it counts as a change to that entry. */
static void include_constructors_and_invariants(const struct check *check) {
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!(symbol->marks & (MARK_CONSTRUCTOR | MARK_INVARIANT)) || !symbol->is_function)
      continue;
    bool is_about_objects = symbol->marks & MARK_INVARIANT && LLVMCountParams(symbol->value) > 0;
    g_autoptr(GHashTable) reach = reach_of(symbol);
    FOR_EACH (struct entry *, entry, check->entries) {
      bool has_state = kinds_of(entry) || has_variables(entry) || check->harness[TC_NEW];
      if (is_about_objects ? has_state : overlaps(reach, entry->reach))
        add_reach(entry->reach, symbol);
    }
  }
}

static bool may_call(GHashTable *reach, const struct symbol *function) {
  FOR_EACH_SYMBOL (symbol, reach)
    if (g_ptr_array_find(symbol->indirect_calls, LLVMGlobalGetValueType(function->value), NULL))
      return true;
  return false;
}

/* A call through a pointer may reach a function that another entry left in shared state. */
static void include_stored_functions(const struct check *check) {
  g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) state = g_hash_table_new(NULL, NULL);
  uint64_t kinds = 0;
  FOR_EACH (struct entry *, entry, check->entries) {
    if (!reaches_change(entry->reach))
      continue;
    add_state(state, entry->reach);
    kinds |= kinds_of(entry);
    FOR_EACH_SYMBOL (symbol, entry->reach)
      if (symbol->is_function && symbol->is_address_taken)
        g_hash_table_add(stored, symbol);
  }
  FOR_EACH (struct entry *, entry, check->entries)
    if (kinds_of(entry) & kinds || overlaps(state, entry->reach))
      FOR_EACH_SYMBOL (function, stored)
        if (!g_hash_table_contains(entry->reach, function) && may_call(entry->reach, function))
          add_reach(entry->reach, function);
}

bool is_called(const struct entry *entry) {
  return !entry->obstacle && entry->is_needed;
}

static void examine_entries(struct check *check) {
  FOR_EACH (struct entry *, entry, check->entries)
    describe_entry(check, entry);
  find_kinds(check);
  FOR_EACH (struct entry *, entry, check->entries)
    assign_roles(check, entry);
  check_supply_of_objects(check);
}

static bool has_bytes(const struct check *check, const struct entry *entry, bool as_output) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_type *type = type_of(signature, i);
    if (is_pointer(type) && tc_is_byte(tc_target_of(type)) &&
        member_at(signature, i)->role == TC_GENERATED &&
        !(type->flags & TC_TARGET_IS_CONST) == as_output)
      return true;
  }
  return as_output && points_to(tc_target_of(signature), TC_CHAR);
}

/* Also calls the functions that put out bytes in the file of a target that takes bytes: what
 * encode() writes is valid input for decode(). */
static void add_suppliers(const struct check *check) {
  g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct entry *, entry, check->entries)
    if (entry->weight && has_bytes(check, entry, false))
      g_hash_table_add(readers, entry->symbol->unit);
  FOR_EACH (struct entry *, entry, check->entries)
    entry->is_needed |= !entry->needs && !(entry->flags & TC_IS_TARGET) &&
                        g_hash_table_contains(readers, entry->symbol->unit) &&
                        has_bytes(check, entry, true);
}

/* Adds the variables that the entry reaches. If it reaches a change, also adds those that only its
 * old side uses, since they must be set up too. */
void add_state_of_both(const struct check *check, GHashTable *state, const struct entry *entry) {
  struct symbol *old = revision_of(check, entry->symbol, TC_OLD);
  g_autoptr(GHashTable) old_reach = old && entry->weight ? reach_of(old) : NULL;
  add_state(state, entry->reach);
  if (!old_reach)
    return;
  FOR_EACH_SYMBOL (symbol, old_reach)
    if (is_state(symbol) && symbol->counterpart)
      g_hash_table_add(state, symbol->counterpart);
}

/* Whether the old side uses variables. It then takes several calls to show that the patch removed
 * one. */
static bool had_variables(const struct check *check, const struct entry *entry) {
  struct symbol *old = revision_of(check, entry->symbol, TC_OLD);
  g_autoptr(GHashTable) reach = old ? reach_of(old) : NULL;
  return reach && overlaps(reach, reach);
}

static void add_helpers(const struct check *check, bool are_targets) {
  g_autoptr(GHashTable) state = g_hash_table_new(NULL, NULL);
  uint64_t kinds = 0;
  FOR_EACH (struct entry *, entry, check->entries) {
    if (entry->is_needed) {
      g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
      add_state_of_both(check, own, entry);
      entry->flags |= g_hash_table_size(own) > 0 || had_variables(check, entry) ? TC_HAS_STATE : 0;
      add_state(state, own);
      kinds |= kinds_of(entry);
    }
  }
  for (bool again = true; again;) {
    again = false;
    FOR_EACH (struct entry *, entry, check->entries) {
      if (entry->is_needed || !(kinds_of(entry) & kinds || overlaps(state, entry->reach)))
        continue;
      again = entry->is_needed = true;
      entry->is_helper = !(entry->flags & TC_IS_TARGET);
      entry->flags |= are_targets ? TC_IS_TARGET : 0;
      kinds |= entry->obstacle ? 0 : kinds_of(entry);
      add_state(state, entry->reach);
    }
  }
}

/* A va_list cannot be generated. So a function like vlog() becomes a helper if a called entry like
 * log() reaches it, and is not reported as unchecked. */
static void leave_to_callers(const struct check *check) {
  FOR_EACH (struct entry *, entry, check->entries) {
    const struct tc_type *signature = signature_of(check, entry, TC_NEW);
    const struct tc_type *last =
        signature->member_count ? type_of(signature, signature->member_count - 1) : NULL;
    if (!entry->is_needed || entry->flags & TC_IS_STRICT || !points_to(last, TC_IGNORED) ||
        strcmp(tc_name_at(&tc_target_of(last)->name), "__va_list_tag") != 0)
      continue;
    FOR_EACH (const struct entry *, caller, check->entries)
      entry->is_helper |= is_called(caller) && g_hash_table_contains(caller->reach, entry->symbol);
  }
}

/* Each change gets an equal share of the search, however many entries lead to it. */
static void weigh_entries(const struct check *check) {
  FOR_EACH (struct symbol *, change, check->definitions[TC_NEW]) {
    unsigned shares = 0;
    for (int is_counted = 0; change->is_changed && is_counted < 2; is_counted++) {
      FOR_EACH (struct entry *, entry, check->entries) {
        if (!is_called(entry) || !g_hash_table_contains(entry->reach, change))
          continue;
        unsigned share = entry->symbol == change ? FAVOUR_FOR_CHANGED_ENTRY : 1;
        if (is_counted)
          entry->weight += MAX(WEIGHT_OF_A_CHANGE * share / MAX(shares, 1), 1);
        else
          shares += share;
      }
    }
  }
}

static void choose_public_entries(struct check *check) {
  add_candidates(check);
  bool is_automatic = json_array_size(json_object_get(check->plan, "functions")) == 0;
  bool has_work = false;
  FOR_EACH (struct entry *, entry, check->entries) {
    is_automatic &= !(entry->flags & TC_IS_TARGET);
    has_work |= entry->flags & TC_IS_TARGET;
  }
  json_object_set_new(check->analysis, "automatic", json_boolean(is_automatic));
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    has_work |= symbol->is_changed;
  if (!has_work)
    return;
  examine_entries(check);
  include_constructors_and_invariants(check);
  include_stored_functions(check);
  FOR_EACH (struct entry *, entry, check->entries) {
    entry->is_needed = (is_automatic || entry->flags & TC_IS_TARGET) &&
                       (reaches_change(entry->reach) || !revision_of(check, entry->symbol, TC_OLD));
    entry->flags |= entry->is_needed ? TC_IS_TARGET : 0;
    if (kinds_of(entry) || has_variables(entry) || reads_errno(entry->reach))
      entry->flags |= TC_HAS_STATE;
  }
  leave_to_callers(check);
  weigh_entries(check);
  add_helpers(check, is_automatic);
  add_suppliers(check);
  list_builders(check);
  FOR_EACH (struct entry *, entry, check->entries)
    if (entry->flags & TC_IS_TARGET && !entry->is_needed)
      g_clear_pointer(&entry->obstacle, g_free); /* it reaches no change, and so is not called */
}

void choose_entries(struct check *check) {
  note_privacy(check);
  if (check->harness[TC_NEW]) {
    choose_harness_entries(check);
    include_constructors_and_invariants(check);
    ((struct entry *)check->entries->pdata[0])->is_needed =
        reaches_change(((struct entry *)check->entries->pdata[0])->reach);
  } else {
    choose_public_entries(check);
  }
  list_blind_spots(check);
}
