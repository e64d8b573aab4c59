/* Emits the records of abi.h that describe this file, and registers them at start-up. */
#include "run/run.h"

#include <string.h>

enum { EARLIEST_PRIORITY = 1 };

LLVMValueRef type_reference(const struct twin *twin, type_id id) {
  return id ? ir_offset(&twin->ir, twin->type_bytes, id) : NULL;
}

LLVMValueRef function_record(struct twin *twin, struct symbol *symbol) {
  LLVMValueRef record = g_hash_table_lookup(twin->function_records, symbol);
  if (!record) {
    record = LLVMAddGlobal(twin->ir.module, twin->ir.i8, "");
    g_hash_table_insert(twin->function_records, symbol, record);
  }
  return record;
}

static void replace_stand_in(LLVMValueRef stand_in, LLVMValueRef real) {
  LLVMReplaceAllUsesWith(stand_in, real);
  LLVMDeleteGlobal(stand_in);
}

static void append_name(GString *list, const char *name) {
  g_string_append_len(list, name, (gssize)strlen(name) + 1);
}

static char *indirect_call_name(LLVMTypeRef type) {
  return g_strdup_printf("*%" G_GINT64_MODIFIER "x", shape_of_type(type));
}

static LLVMValueRef emit_list(struct ir *ir, const GString *list) {
  return ir_bytes(ir, list->str, list->len + 1);
}

static bool has_libc_name(const struct symbol *symbol) {
  return libc_kind_of(symbol->name) != LIBC_UNKNOWN || g_str_has_prefix(symbol->name, "__");
}

static bool is_libc_that_calls_back(const struct symbol *symbol) {
  static const char *const names[] = {"qsort",        "qsort_r",   "bsearch", "lfind",
                                      "pthread_once", "call_once", NULL};
  return !symbol->is_defined && g_strv_contains(names, symbol->name);
}

static LLVMValueRef emit_uses(struct ir *ir, const struct symbol *symbol) {
  g_autoptr(GString) list = g_string_new(NULL);
  FOR_EACH (struct symbol *, used, symbol->references) {
    bool is_libc = !used->is_defined && has_libc_name(used);
    if (used->is_function ? is_libc : used->is_local && !used->is_changed)
      continue;
    g_string_append(list, used->is_function ? "" : "=");
    append_name(list, used->name);
  }
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FOR_EACH (LLVMTypeRef, type, symbol->indirect_calls) {
    g_autofree char *name = indirect_call_name(type);
    if (g_hash_table_add(seen, type))
      append_name(list, name);
  }
  return emit_list(ir, list);
}

/* A weak function's name may end up at another body, which these clones do not stand for. */
static LLVMValueRef own_address(struct ir *ir, const struct symbol *symbol) {
  if (!symbol->is_replaceable || symbol->plain == symbol->value)
    return symbol->plain;
  LLVMValueRef alias = LLVMAddAlias2(ir->module, LLVMGlobalGetValueType(symbol->plain), 0,
                                     symbol->plain, "twincall.body");
  LLVMSetLinkage(alias, LLVMPrivateLinkage);
  return alias;
}

/* Listing an address keeps a function from being inlined away, so only those that need it are. */
static bool is_reachable_by_address(const struct symbol *symbol) {
  if (symbol->plain && LLVMGetLinkage(symbol->plain) == LLVMAvailableExternallyLinkage)
    return false;
  bool taken = symbol->is_address_taken || symbol->marks & MARK_INVARIANT ||
               (symbol->counterpart && symbol->counterpart->is_address_taken);
  bool only_starts_program = strcmp(symbol->name, "main") == 0;
  return taken || !(symbol->is_local || symbol->is_inline || only_starts_program);
}

static uint64_t flags_of_reach(const struct symbol *function) {
  bool hides_calls = function->has_assembly;
  FOR_EACH (const struct symbol *, used, function->references)
    hides_calls |= is_libc_that_calls_back(used);
  return (function->is_changed || !function->counterpart ? TC_FUNCTION_DIFFERS : 0) |
         (function->marks & MARK_DIFF ? TC_FUNCTION_TARGET : 0) |
         (hides_calls ? TC_FUNCTION_HIDES_CALLS : 0) |
         (!function->is_local && !function->is_inline && has_libc_name(function)
              ? TC_FUNCTION_HAS_LIBC_NAME
              : 0);
}

static LLVMValueRef function_row(struct twin *twin, struct symbol *symbol) {
  struct ir *ir = &twin->ir;
  bool is_new = symbol->unit->side == TC_NEW;
  const struct symbol *old = is_new ? symbol->counterpart : symbol;
  uint64_t flags =
      (symbol->is_local ? TC_FUNCTION_LOCAL : 0) | (symbol->is_changed ? TC_FUNCTION_CHANGED : 0);
  struct ir_record record = {0};
  /* Apart, the sides have a row each, and the name says that they are one function. */
  IR_FIELD(record, struct tc_function, name) =
      ir_string(ir, (!is_new && symbol->counterpart ? symbol->counterpart : symbol)->name);
  IR_FIELD(record, struct tc_function, uses) = is_new ? emit_uses(ir, symbol) : ir_string(ir, "");
  IR_FIELD(record, struct tc_function, body) = ir_number(ir, symbol->shape);
  if (twin->base ? is_reachable_by_address(symbol) : symbol->is_address_taken) {
    IR_FIELD(record, struct tc_function, plain) = is_new ? own_address(ir, symbol) : symbol->value;
    IR_FIELD(record, struct tc_function, clone[TC_NEW]) = is_new ? symbol->value : NULL;
    IR_FIELD(record, struct tc_function, clone[TC_OLD]) =
        old && (twin->base || !is_new) ? old->value : NULL;
  }
  if (is_new && twin->base) {
    g_autofree char *type = indirect_call_name(LLVMGlobalGetValueType(symbol->value));
    IR_FIELD(record, struct tc_function, pointer_type) =
        ir_string(ir, symbol->is_local ? NULL : type);
    flags |= flags_of_reach(symbol);
  }
  if (is_new && symbol->marks & MARK_INVARIANT) {
    flags |= TC_FUNCTION_INVARIANT;
    g_autofree uint64_t *offsets = g_new0(uint64_t, LLVMCountParams(symbol->value) + 1);
    IR_FIELD(record, struct tc_function, signature) =
        type_reference(twin, type_table_add_signature(twin->types, symbol->value, offsets, false));
  }
  IR_FIELD(record, struct tc_function, flags) = ir_number(ir, flags);
  return ir_record_value(ir, &record, sizeof(struct tc_function));
}

static void add_indirect_rows(struct twin *twin, GPtrArray *rows) {
  struct ir *ir = &twin->ir;
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    if (!symbol->is_function || !symbol->is_address_taken ||
        (!symbol->is_defined && has_libc_name(symbol) && !is_libc_that_calls_back(symbol) &&
         !base_definer(twin->base, symbol->name, false)))
      continue;
    g_autofree char *name = indirect_call_name(LLVMGlobalGetValueType(symbol->plain));
    g_autoptr(GString) list = g_string_new(NULL);
    append_name(list, symbol->name);
    struct ir_record record = {0};
    IR_FIELD(record, struct tc_function, name) = ir_string(ir, name);
    IR_FIELD(record, struct tc_function, uses) = emit_list(ir, list);
    g_ptr_array_add(rows, ir_record_value(ir, &record, sizeof(struct tc_function)));
  }
}

/* Each definition has one row: the new one's, or the old one's if this file has no other. */
static GPtrArray *listed_symbols(const struct twin *twin, bool functions) {
  GPtrArray *listed = g_ptr_array_new();
  FOR_EACH (struct unit *, unit, twin->units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      if (symbol->is_wanted && symbol->is_function == functions && !symbol->holds_labels &&
          (unit->side == TC_NEW || !symbol->counterpart || (functions && !twin->base)))
        g_ptr_array_add(listed, symbol);
  return listed;
}

static void emit_functions(struct twin *twin, struct ir_record *module) {
  struct ir *ir = &twin->ir;
  g_autoptr(GPtrArray) functions = listed_symbols(twin, true);
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, functions)
    g_ptr_array_add(rows, function_row(twin, symbol));
  if (twin->base)
    add_indirect_rows(twin, rows);
  LLVMValueRef table = ir_add_rows(ir, rows, "twincall.functions", false);
  for (guint i = 0; i < functions->len; i++) {
    LLVMValueRef stand_in = g_hash_table_lookup(twin->function_records, functions->pdata[i]);
    if (stand_in)
      replace_stand_in(stand_in, ir_offset(ir, table, i * sizeof(struct tc_function)));
  }
  IR_FIELD(*module, struct tc_module, functions) = table;
  IR_FIELD(*module, struct tc_module, function_count) = ir_number(ir, rows->len);
}

static LLVMValueRef thread_local_locator(struct ir *ir, LLVMValueRef variable) {
  LLVMValueRef locator =
      ir_add_function(ir, "twincall.locate", LLVMFunctionType(ir->pointer, NULL, 0, false));
  LLVMBuildRet(ir->builder, ir_call_intrinsic(ir, "llvm.threadlocal.address", &variable, 1));
  return locator;
}

static LLVMValueRef address_for(struct twin *twin, const struct symbol *symbol) {
  struct ir *ir = &twin->ir;
  if (!twin->base)
    return symbol->is_thread_local ? thread_local_locator(ir, symbol->value) : symbol->value;
  const struct symbol *new = symbol->unit->side == TC_NEW ? symbol : symbol->counterpart;
  if (new != symbol && symbol->is_constant && (!new || !new->is_constant || new->is_changed))
    return symbol->is_thread_local ? NULL : symbol->value;
  if (!new)
    return NULL;
  return new->is_thread_local ? thread_local_locator(ir, new->plain) : new->plain;
}

static void describe_definition(struct twin *twin, const struct symbol *symbol,
                                LLVMValueRef *words) {
  struct ir *ir = &twin->ir;
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_definition, address) = address_for(twin, symbol);
  IR_FIELD(record, struct tc_definition, type) = type_reference(twin, symbol->type);
  IR_FIELD(record, struct tc_definition, size) =
      ir_number(ir, LLVMABISizeOfType(ir->layout, LLVMGlobalGetValueType(symbol->value)));
  /* The shape leaves out the names in the value, which may be all that changed. */
  bool names_changed = symbol->unit->side == TC_OLD && symbol->is_changed;
  IR_FIELD(record, struct tc_definition, initial_value) =
      ir_number(ir, symbol->shape ^ (names_changed ? 2 : 0));
  IR_FIELD(record, struct tc_definition, is_constant) = ir_number(ir, symbol->is_constant);
  memcpy((void *)words, (void *)record.words, sizeof(struct tc_definition));
}

static LLVMValueRef global_row(struct twin *twin, const struct symbol *symbol) {
  struct ir *ir = &twin->ir;
  const struct symbol *new = symbol->unit->side == TC_NEW ? symbol : NULL;
  const struct symbol *old = new ? new->counterpart : symbol;
  uint64_t flags = ((old ? old : new)->is_local ? TC_GLOBAL_LOCAL : 0) |
                   (symbol->is_private ? TC_GLOBAL_PRIVATE : 0) |
                   (symbol->marks & MARK_IGNORE ? TC_GLOBAL_IGNORED : 0) |
                   (symbol->is_thread_local ? TC_GLOBAL_THREAD_LOCAL : 0);
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_global, symbol) = ir_string(ir, (old ? old : new)->name);
  IR_FIELD(record, struct tc_global, name) = ir_string(ir, symbol->source_name);
  IR_FIELD(record, struct tc_global, origin) = ir_number(ir, old ? old->unit->origin : 0);
  IR_FIELD(record, struct tc_global, flags) = ir_number(ir, flags);
  if (old)
    describe_definition(twin, old, &IR_FIELD(record, struct tc_global, side[TC_OLD]));
  if (new)
    describe_definition(twin, new, &IR_FIELD(record, struct tc_global, side[TC_NEW]));
  return ir_record_value(ir, &record, sizeof(struct tc_global));
}

/* A static that is only read needs no row, and without one the plain code can still fold it. */
static bool needs_row(const struct symbol *symbol) {
  const struct symbol *old = symbol->counterpart;
  return !symbol->is_local || !symbol->is_constant || LLVMIsGlobalConstant(symbol->value) ||
         (old && !old->is_constant);
}

static void emit_globals(struct twin *twin, struct ir_record *module) {
  g_autoptr(GPtrArray) globals = listed_symbols(twin, false);
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, globals)
    if (needs_row(symbol) || !twin->base)
      g_ptr_array_add(rows, global_row(twin, symbol));
  IR_FIELD(*module, struct tc_module, globals) =
      ir_add_rows(&twin->ir, rows, "twincall.globals", true);
  IR_FIELD(*module, struct tc_module, global_count) = ir_number(&twin->ir, rows->len);
}

static LLVMValueRef emit_structs(struct twin *twin, enum tc_side side) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (struct unit *, unit, twin->units) {
    GHashTableIter structs;
    void *id;
    g_hash_table_iter_init(&structs, unit->structs);
    while (unit->side == side && g_hash_table_iter_next(&structs, NULL, &id))
      g_ptr_array_add(rows, type_reference(twin, GPOINTER_TO_UINT(id)));
  }
  g_ptr_array_add(rows, LLVMConstNull(twin->ir.pointer));
  return ir_add_rows(&twin->ir, rows, "twincall.structs", true);
}

/* Whoever uses a static that only one revision has, has changed; not so with an extern. */
static bool is_changed_data(const struct twin *twin, const struct symbol *symbol) {
  const struct symbol *other = symbol->counterpart;
  if (symbol->is_function || !symbol->is_wanted || (!other && symbol->is_local))
    return false;
  return !other || symbol->is_changed || symbol->is_constant != other->is_constant ||
         symbol->is_thread_local != other->is_thread_local ||
         tc_type_fit(type_table_get(twin->types, symbol->type),
                     type_table_get(twin->types, other->type), TC_THROUGH_POINTERS) != TC_FITS;
}

static bool has_changed_data(const struct twin *twin) {
  FOR_EACH (struct unit *, unit, twin->units)
    FOR_EACH (struct symbol *, symbol, unit->symbols)
      if ((unit->side == TC_NEW || !symbol->counterpart) && is_changed_data(twin, symbol))
        return true;
  return twin->has_changed_layouts;
}

static uint64_t module_flags(const struct twin *twin) {
  static const struct {
    const char *name;
    enum tc_module_flag flag;
  } signs[] = {
      {"atexit", TC_HAS_EXIT_HANDLERS},
      {"on_exit", TC_HAS_EXIT_HANDLERS},
      {"__cxa_atexit", TC_HAS_EXIT_HANDLERS},
      {"at_quick_exit", TC_HAS_EXIT_HANDLERS},
      {"llvm.global_dtors", TC_HAS_EXIT_HANDLERS},
      {"fetestexcept", TC_READS_FLOAT_FLAGS},
      {"fegetexceptflag", TC_READS_FLOAT_FLAGS},
      {"fegetenv", TC_READS_FLOAT_FLAGS},
      {"inflateGetHeader", TC_LENDS_GZIP_HEADERS},
      {"deflateSetHeader", TC_LENDS_GZIP_HEADERS},
  };
  uint64_t flags = twin->base && has_changed_data(twin) ? TC_HAS_CHANGED_DATA : 0;
  for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
    flags |= ir_named(twin->ir.module, signs[i].name) ? signs[i].flag : 0;
  FOR_EACH (struct symbol *, symbol, ((struct unit *)twin->units->pdata[0])->symbols)
    flags |= (symbol->marks & MARK_INVARIANT ? TC_HAS_INVARIANTS : 0) |
             (symbol->is_constant && symbol->is_changed ? TC_HAS_CHANGED_CONSTANTS : 0);
  return flags;
}

/* Clones call such functions of libc by name, so in other files both sides would get the new one.
 */
static char *find_obstacle(const struct twin *twin) {
  FOR_EACH (struct symbol *, symbol, twin->new_unit->symbols) {
    enum libc_kind kind = libc_kind_of(symbol->name);
    if (symbol->is_defined && !symbol->is_local && !symbol->is_inline && !symbol->is_test &&
        !base_definer(twin->base, symbol->name, false) &&
        (kind == LIBC_PURE || kind == LIBC_READER))
      return g_strdup_printf("the new revision has its own %s, where the old one has libc's",
                             symbol->name);
  }
  return NULL;
}

static LLVMValueRef add_announcer(struct ir *ir, const char *hook, LLVMValueRef record) {
  LLVMValueRef function =
      ir_add_function(ir, "twincall.announce", LLVMFunctionType(ir->nothing, NULL, 0, false));
  IR_HOOK(ir, hook, ir->nothing, record);
  LLVMBuildRetVoid(ir->builder);
  return function;
}

void emit_tables(struct twin *twin) {
  struct ir *ir = &twin->ir;
  struct ir_record module = {0};
  IR_FIELD(module, struct tc_module, abi_version) = ir_number(ir, TC_ABI_VERSION);
  emit_functions(twin, &module);
  emit_globals(twin, &module);
  IR_FIELD(module, struct tc_module, targets) =
      ir_add_rows(ir, twin->targets, "twincall.targets", true);
  IR_FIELD(module, struct tc_module, target_count) = ir_number(ir, twin->targets->len);
  IR_FIELD(module, struct tc_module, structs[TC_OLD]) = emit_structs(twin, TC_OLD);
  IR_FIELD(module, struct tc_module, structs[TC_NEW]) = emit_structs(twin, TC_NEW);
  IR_FIELD(module, struct tc_module, flags) = ir_number(ir, module_flags(twin));
  IR_FIELD(module, struct tc_module, options) =
      ir_string(ir, twin->run ? twin->run->options : NULL);
  if (twin->base) {
    g_autofree char *obstacle = find_obstacle(twin);
    IR_FIELD(module, struct tc_module, obstacle) = ir_string(ir, obstacle);
    IR_FIELD(module, struct tc_module, project) = ir_number(ir, base_project(twin->base));
    IR_FIELD(module, struct tc_module, base) = ir_number(ir, base_contents(twin->base));
  }
  LLVMValueRef record = ir_add_private(ir, ir_record_value(ir, &module, sizeof(struct tc_module)),
                                       "twincall.module", true);
  replace_stand_in(twin->module_record, record);

  size_t size;
  const void *types = type_table_bytes(twin->types, &size);
  LLVMValueRef type_bytes = ir_bytes(ir, types, size);
  ir_rename(type_bytes, "twincall.types");
  replace_stand_in(twin->type_bytes, type_bytes);
  bridge_add_constructor(ir->module, add_announcer(ir, "__twincall_register", record),
                         EARLIEST_PRIORITY);
  bridge_add_destructor(ir->module, add_announcer(ir, "__twincall_unregister", record),
                        EARLIEST_PRIORITY);
}
