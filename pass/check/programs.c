/* Does for each revision what a linker would, except that a name may be defined many times over:
 * a tree holds tests, examples and tools, each with a main and helpers of its own. */
#include "executables.h"

#include <string.h>

/* The name of a module's source file. The file of main comes first, so that a test that #includes
 * the .c file it tests is not named after that file. */
static const char *file_of(LLVMModuleRef module) {
  LLVMValueRef main = LLVMGetNamedFunction(module, "main");
  if (main && LLVMGetSubprogram(main) && !LLVMIsDeclaration(main))
    return bridge_describe(LLVMGetSubprogram(main)).file;
  FOR_EACH_FUNCTION (function, module) {
    LLVMMetadataRef source = LLVMGetSubprogram(function);
    if (source && !LLVMIsDeclaration(function) && !is_header(bridge_describe(source).file))
      return bridge_describe(source).file;
  }
  size_t length;
  const char *path = LLVMGetSourceFileName(module, &length);
  return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static const char harness_name[] = "the harness";

static void name_local(LLVMMetadataRef variable, LLVMValueRef address, void *unused) {
  (void)unused;
  if (LLVMIsAAllocaInst(address))
    ir_rename(address, bridge_describe(variable).name);
}

/* Discards the names of blocks and values, which slow down every later step. Locals get theirs back
 * from debug information, for ASan's reports. */
static LLVMModuleRef read_module(const struct twin *twin, const json_t *file) {
  char *error = NULL;
  LLVMContextSetDiscardValueNames(twin->ir.context, true);
  LLVMModuleRef module = bridge_read_bitcode(twin->ir.context, json_string_value(file), &error);
  LLVMContextSetDiscardValueNames(twin->ir.context, false);
  if (!module) {
    ir_diagnose(twin->ir.module, NULL, LLVMDSError, "cannot read %s: %s", json_string_value(file),
                error);
    LLVMDisposeMessage(error);
    return NULL;
  }
  FOR_EACH_FUNCTION (function, module)
    bridge_each_local(function, name_local, NULL);
  return module;
}

static struct unit *add_unit(struct twin *twin, struct unit *unit, GPtrArray *definitions) {
  g_ptr_array_add(twin->units, unit);
  type_table_add_unit(twin->types, unit);
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    shape_measure(symbol);
    if (symbol->is_defined)
      g_ptr_array_add(definitions, symbol);
  }
  return unit;
}

static struct unit *load_unit(struct check *check, enum tc_side side, const json_t *file,
                              const char *name) {
  LLVMModuleRef module = read_module(&check->twin, file);
  if (!module)
    return NULL;
  read_file_effects(check, module, side);
  if (g_strcmp0(name, harness_name) == 0)
    check->harness_file[side] = g_intern_string(LLVMGetSourceFileName(module, &(size_t){0}));
  return add_unit(&check->twin, unit_new(module, side, name ? name : file_of(module)),
                  check->definitions[side]);
}

static bool load_harness(struct check *check, enum tc_side side, const json_t *file) {
  const struct unit *unit = load_unit(check, side, file, harness_name);
  check->harness[side] = unit ? unit_definition(unit, HARNESS_FUNCTION) : NULL;
  if (unit && !check->harness[side])
    ir_diagnose(check->twin.ir.module, NULL, LLVMDSError, "the harness does not define %s",
                HARNESS_FUNCTION);
  return check->harness[side];
}

static bool load_side(struct check *check, enum tc_side side) {
  const char *key = side == TC_OLD ? "old" : "new";
  const json_t *files = json_object_get(check->plan, key);
  const json_t *harness = json_object_get(json_object_get(check->plan, "harness"), key);
  for (size_t i = 0; i < json_array_size(files); i++)
    if (!load_unit(check, side, json_array_get(files, i), NULL))
      return false;
  return !json_is_string(harness) || load_harness(check, side, harness);
}

static GHashTable *group_by_name(const GPtrArray *symbols) {
  GHashTable *groups =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (struct symbol *, symbol, symbols) {
    if (!g_hash_table_contains(groups, symbol->name))
      g_hash_table_insert(groups, symbol->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(groups, symbol->name), symbol);
  }
  return groups;
}

/* A strong definition beats a weak one, a library's beats another program's, and then the nearest
 * file wins. All inline copies of one name end up as the first. */
static int merit(const struct symbol *candidate, const struct symbol *user) {
  if (candidate->is_inline)
    return 0;
  int nearness = 0;
  for (const char *a = candidate->unit->path, *b = user->unit->path; *a && *a == *b; a++, b++)
    nearness += *a == '/';
  bool is_own = candidate->unit == user->unit;
  return (!candidate->is_replaceable << 12) + (is_own << 11) +
         (!unit_definition(candidate->unit, "main") << 10) + nearness + 1;
}

static void resolve(struct symbol *symbol, GHashTable *definitions) {
  const GPtrArray *candidates = g_hash_table_lookup(definitions, symbol->name);
  if (symbol->is_local) {
    symbol->definition = symbol;
    return;
  }
  for (guint i = 0; candidates && i < candidates->len; i++) {
    struct symbol *candidate = candidates->pdata[i];
    if (!candidate->is_local &&
        (!symbol->definition || merit(candidate, symbol) > merit(symbol->definition, symbol)))
      symbol->definition = candidate;
  }
  if (symbol->definition) {
    symbol->definition->is_address_taken |= symbol->is_address_taken;
    symbol->definition->marks |= symbol->marks & (MARK_DIFF | MARK_IGNORE);
  }
}

static bool is_in_same_unit(const struct symbol *old, const struct symbol *new) {
  return strcmp(old->unit->path, new->unit->path) == 0;
}

static bool is_in_same_file(const struct symbol *old, const struct symbol *new) {
  return g_strcmp0(old->file, new->file) == 0;
}

static bool is_anywhere(const struct symbol *old, const struct symbol *new) {
  return !old->is_local == !new->is_local || (old->file && new->file);
}

static void pair_by_name(const GPtrArray *new_definitions, GHashTable *old_definitions) {
  bool (*const rules[])(const struct symbol *,
                        const struct symbol *) = {is_in_same_unit, is_in_same_file, is_anywhere};
  for (size_t rule = 0; rule < G_N_ELEMENTS(rules); rule++) {
    FOR_EACH (struct symbol *, new, new_definitions) {
      const GPtrArray *namesakes = g_hash_table_lookup(old_definitions, new->name);
      for (guint i = 0; namesakes && i < namesakes->len && !new->counterpart; i++)
        if (rules[rule](namesakes->pdata[i], new))
          make_counterparts(new, namesakes->pdata[i]);
    }
  }
}

/* A pure mark in the new revision applies to the old one too. The new units are loaded first. */
static void share_pure_marks(const struct twin *twin) {
  g_autoptr(GHashTable) pure = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (struct unit *, unit, twin->units) {
    FOR_EACH (struct symbol *, symbol, unit->symbols) {
      if (unit->side == TC_NEW && symbol->marks & MARK_PURE)
        g_hash_table_add(pure, symbol->name);
      else if (g_hash_table_contains(pure, symbol->name))
        symbol->marks |= MARK_PURE;
    }
  }
}

/* A new invariant is a change: nobody knows yet whether the code keeps it. */
static void note_what_is_unchecked(struct check *check) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (symbol->is_function && symbol->marks & MARK_INVARIANT) {
      if (!(symbol->file && is_header(symbol->file)) || g_hash_table_add(seen, symbol->name))
        g_ptr_array_add(check->invariants, symbol);
      symbol->is_changed |= !symbol->counterpart;
    }
    symbol->is_changed |= check->is_single && symbol->is_function && is_project_code(symbol) &&
                          !is_harness_code(check, symbol);
  }
}

/* Drops the definitions that lost to another of the same name, then pairs and compares the rest. */
static void pair_winners(const struct check *check, GPtrArray *const definitions[TC_SIDES]) {
  for (int side = 0; side < TC_SIDES; side++) {
    guint kept = 0;
    FOR_EACH (struct symbol *, symbol, definitions[side])
      if (symbol->definition == symbol)
        definitions[side]->pdata[kept++] = symbol;
    g_ptr_array_set_size(definitions[side], (gint)kept);
  }
  g_autoptr(GHashTable) old_winners = group_by_name(definitions[TC_OLD]);
  pair_by_name(definitions[TC_NEW], old_winners);
  pair_renamed(definitions[TC_NEW], definitions[TC_OLD]);
  g_autofree char *root = root_of_new_revision(check);
  adopt_line_numbers(definitions[TC_NEW], definitions[TC_OLD], root);
  find_changes(definitions[TC_NEW], true);
}

static void resolve_guest(const struct check *check, guint first_unit, enum tc_side side,
                          const GPtrArray *definitions) {
  g_autoptr(GHashTable) own = group_by_name(definitions);
  g_autoptr(GHashTable) projects = group_by_name(check->definitions[side]);
  for (guint i = first_unit; i < check->twin.units->len; i++) {
    FOR_EACH (struct symbol *, symbol, ((struct unit *)check->twin.units->pdata[i])->symbols) {
      resolve(symbol, own);
      if (!symbol->definition)
        resolve(symbol, projects);
    }
  }
}

bool load_guest(struct check *check, const json_t *files, GPtrArray *const definitions[TC_SIDES],
                void (*prepare)(LLVMModuleRef module, void *context), void *context) {
  for (int side = TC_SIDES; side-- > 0;) {
    const json_t *list = json_object_get(files, side == TC_OLD ? "old" : "new");
    const guint first_unit = check->twin.units->len;
    for (size_t i = 0; i < json_array_size(list); i++) {
      LLVMModuleRef module = read_module(&check->twin, json_array_get(list, i));
      if (!module)
        return false;
      if (prepare)
        prepare(module, context);
      add_unit(&check->twin, unit_new(module, side, file_of(module)), definitions[side]);
    }
    resolve_guest(check, first_unit, side, definitions[side]);
  }
  pair_winners(check, definitions);
  return true;
}

bool load_programs(struct check *check) {
  hide_internal_headers(check);
  if (!load_side(check, TC_NEW) || (!check->is_single && !load_side(check, TC_OLD)))
    return false;
  g_autoptr(GHashTable) old_definitions = group_by_name(check->definitions[TC_OLD]);
  g_autoptr(GHashTable) new_definitions = group_by_name(check->definitions[TC_NEW]);
  FOR_EACH (struct unit *, unit, check->twin.units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      resolve(symbol, unit->side == TC_OLD ? old_definitions : new_definitions);
  pair_winners(check, check->definitions);
  share_pure_marks(&check->twin);
  note_what_is_unchecked(check);
  return true;
}

void add_reach(GHashTable *reach, struct symbol *root) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  if (g_hash_table_add(reach, root))
    g_ptr_array_add(queue, root);
  FOR_EACH (struct symbol *, user, queue)
    FOR_EACH (struct symbol *, used, user->references)
      if (used->definition && g_hash_table_add(reach, used->definition))
        g_ptr_array_add(queue, used->definition);
}

GHashTable *reach_of(struct symbol *symbol) {
  GHashTable *reach = g_hash_table_new(NULL, NULL);
  add_reach(reach, symbol);
  return reach;
}

struct symbol *revision_of(const struct check *check, struct symbol *new, enum tc_side side) {
  return side == TC_NEW || check->is_single ? new : new->counterpart;
}
