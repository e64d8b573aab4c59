/* Pairs the definitions of the new file with those of the old revision, by name and wherever they
 * stood.
 *
 * A file hosts all of its own old revision. From other old files, the donors, it takes what has
 * moved here, and what only a deleted file defined. Taking something twice is harmless: clones have
 * no state of their own. */
#include "run/run.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

struct pairing {
  struct twin *twin;
  GPtrArray *wanted;
  GHashTable *files; /* unit to its base_file */
  bool failed;
};

static void describe(const struct twin *twin, struct unit *unit) {
  FOR_EACH (struct symbol *, symbol, unit->symbols)
    shape_measure(symbol);
  type_table_add_unit(twin->types, unit);
  if (twin->run)
    run_locate_symbols(twin->run, unit);
}

/* __FILE__ names the folder that each revision was built in, which is no part of the patch. */
static void adopt_file_names(struct unit *old, LLVMModuleRef host) {
  size_t old_length;
  size_t new_length;
  const char *old_name = LLVMGetSourceFileName(old->module, &old_length);
  const char *new_name = LLVMGetSourceFileName(host, &new_length);
  while (old_length && new_length && old_name[old_length - 1] == new_name[new_length - 1])
    old_length--, new_length--;
  if (old_length == 0 && new_length == 0)
    return;
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_add(files, (char *)old_name);
  FOR_EACH_FUNCTION (function, old->module)
    if (LLVMGetSubprogram(function))
      g_hash_table_add(files, (char *)bridge_describe(LLVMGetSubprogram(function)).file);

  struct ir ir = ir_open(old->module);
  for (LLVMValueRef global = LLVMGetLastGlobal(old->module); global;
       global = LLVMGetPreviousGlobal(global)) {
    const char *text = is_anonymous(global) ? ir_string_in(global) : NULL;
    if (!text || strncmp(text, old_name, old_length) != 0)
      continue;
    g_autofree char *file = g_strndup(text, old_length + strcspn(text + old_length, ":( "));
    if (!g_hash_table_contains(files, file))
      continue;
    g_autofree char *moved =
        g_strdup_printf("%.*s%s", (int)new_length, new_name, text + old_length);
    LLVMReplaceAllUsesWith(global, ir_string(&ir, moved));
  }
  ir_close(&ir);
}

static struct unit *load(struct pairing *pairing, struct base_file *file) {
  if (!file || file->unit || pairing->failed)
    return file ? file->unit : NULL;
  struct twin *twin = pairing->twin;
  struct unit *unit = base_load(twin->base, file);
  if (!unit) {
    pairing->failed = true;
    return NULL;
  }
  if (!twin->run)
    adopt_file_names(unit, twin->ir.module);
  describe(twin, unit);
  g_ptr_array_add(twin->units, unit);
  g_hash_table_insert(pairing->files, unit, file);
  return unit;
}

static void want(struct pairing *pairing, struct symbol *old) {
  if (old->is_wanted)
    return;
  old->is_wanted = true;
  g_ptr_array_add(pairing->wanted, old);
  if (!old->is_local && !g_hash_table_contains(pairing->twin->old_externs, old->name))
    g_hash_table_insert(pairing->twin->old_externs, old->name, old);
}

static void pair(struct pairing *pairing, struct symbol *new, struct symbol *old) {
  const struct run *run = pairing->twin->run;
  if (old && (!run || run_may_pair(run, new, old)) && make_counterparts(new, old))
    want(pairing, old);
}

static void pair_by_name(struct pairing *pairing, const struct unit *old) {
  FOR_EACH (struct symbol *, new, pairing->twin->new_unit->symbols)
    if (new->is_defined)
      pair(pairing, new, unit_definition(old, new->name));
}

static void pair_moved(struct pairing *pairing) {
  struct twin *twin = pairing->twin;
  FOR_EACH (struct symbol *, new, twin->new_unit->symbols) {
    bool marked = (MARK_DIFF | MARK_INVARIANT) & new->marks;
    if (!new->is_defined || new->counterpart || new->is_test ||
        (!marked && (new->is_local || new->is_inline || strcmp(new->name, "main") == 0)))
      continue;
    const struct unit *donor = load(pairing, base_definer(twin->base, new->name, marked));
    if (donor)
      pair(pairing, new, unit_definition(donor, new->name));
  }
  FOR_EACH (struct unit *, unit, twin->units)
    if (unit->side == TC_OLD)
      pair_by_name(pairing, unit);
}

/* The old revision of this file may not have included the header or source that holds a static. */
static void pair_included(struct pairing *pairing) {
  enum { MOST_DONORS = 4 };
  struct twin *twin = pairing->twin;
  FOR_EACH (struct symbol *, new, twin->new_unit->symbols) {
    if (!new->path || new->counterpart || new->is_test)
      continue;
    g_autoptr(GPtrArray) files = base_definers(twin->base, new);
    for (guint i = 0; i < MIN(files->len, MOST_DONORS) && !new->counterpart; i++) {
      const struct unit *donor = load(pairing, files->pdata[i]);
      struct symbol *old = donor ? unit_definition(donor, new->name) : NULL;
      if (old && g_strcmp0(old->path, new->path) == 0)
        pair(pairing, new, old);
    }
  }
}

/* An extern symbol that this file's new revision names has its home wherever it is defined now. */
static void want_reference(struct pairing *pairing, struct symbol *used) {
  struct twin *twin = pairing->twin;
  const struct symbol *now = unit_find(twin->new_unit, used->name);
  if (used->is_test && now && now->is_test && now->is_function == used->is_function)
    return;
  if (used->is_defined && (used->is_local || used->is_inline)) {
    want(pairing, used);
    return;
  }
  if (now || g_hash_table_contains(twin->old_externs, used->name))
    return;
  struct base_file *file = used->is_defined ? g_hash_table_lookup(pairing->files, used->unit)
                                            : base_definer(twin->base, used->name, false);
  if (!file || base_file_survives(twin->base, file))
    return;
  const struct unit *donor = load(pairing, file);
  if (donor && unit_definition(donor, used->name))
    want(pairing, unit_definition(donor, used->name));
}

static void resolve_definitions(const struct twin *twin) {
  FOR_EACH (struct unit *, unit, twin->units) {
    FOR_EACH (struct symbol *, symbol, unit->symbols) {
      if (symbol->is_wanted)
        symbol->definition = symbol;
      else if (unit->side == TC_OLD)
        symbol->definition = g_hash_table_lookup(twin->old_externs, symbol->name);
    }
  }
}

/* LLVMCloneModule leaves a table of labels pointing into the original function. */
static LLVMModuleRef copy_of(LLVMModuleRef module) {
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  LLVMModuleRef copy = NULL;
  if (LLVMParseBitcodeInContext2(LLVMGetModuleContext(module), bitcode, &copy))
    g_error("cannot read back the module");
  LLVMDisposeMemoryBuffer(bitcode);
  return copy;
}

static void prepare_new_unit(struct twin *twin) {
  g_autofree char *path = source_path_of(twin->ir.module);
  struct unit *unit = unit_new(copy_of(twin->ir.module), TC_NEW, path);
  twin->new_unit = unit;
  g_ptr_array_add(twin->units, unit);
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    symbol->plain = ir_named(twin->ir.module, symbol->name);
    symbol->is_wanted = symbol->is_defined;
  }
  describe(twin, unit);
}

static void pair_for_run(struct twin *twin) {
  if (has_test_code(twin->new_unit)) {
    struct unit *copy = unit_new(copy_of(twin->ir.module), TC_OLD, twin->new_unit->path);
    describe(twin, copy);
    share_tests(twin, copy);
  }
  note_changed_constants(twin);
}

bool pair_revisions(struct twin *twin) {
  prepare_new_unit(twin);
  g_autoptr(GPtrArray) wanted = g_ptr_array_new();
  g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
  struct pairing pairing = {.twin = twin, .wanted = wanted, .files = files};

  const struct unit *same_file = load(&pairing, base_match(twin->base, twin->new_unit));
  if (same_file) {
    pair_by_name(&pairing, same_file);
    FOR_EACH (struct symbol *, old, same_file->symbols)
      if (old->is_defined && !old->is_test)
        want(&pairing, old);
  }
  pair_moved(&pairing);
  if (twin->run) {
    twin->run->has_old_build = same_file != NULL;
    twin->run->has_other_file_effects =
        same_file && same_file->file_effects != twin->new_unit->file_effects;
    pair_included(&pairing);
  }
  FOR_EACH (struct symbol *, old, wanted)
    FOR_EACH (struct symbol *, used, old->references)
      want_reference(&pairing, used);
  resolve_definitions(twin);
  pair_renamed(twin->new_unit->symbols, wanted);
  adopt_line_numbers(twin->new_unit->symbols, wanted, NULL);
  if (twin->run)
    pair_for_run(twin);
  find_changes(twin->new_unit->symbols, false);
  return !pairing.failed;
}
