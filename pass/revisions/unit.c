#include "unit.h"

#include <llvm-c/Comdat.h>

bool is_anonymous(LLVMValueRef global) {
  return LLVMGetLinkage(global) == LLVMPrivateLinkage || g_str_has_prefix(ir_name(global), "llvm.");
}

struct symbol *unit_find(const struct unit *unit, const char *name) {
  return g_hash_table_lookup(unit->by_name, name);
}

struct symbol *unit_definition(const struct unit *unit, const char *name) {
  struct symbol *symbol = unit_find(unit, name);
  return symbol && symbol->is_defined ? symbol : NULL;
}

bool only_loaded(LLVMValueRef address) {
  FOR_EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    bool derives = LLVMIsAGetElementPtrInst(user) ||
                   (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr);
    bool copies_from = LLVMIsAMemCpyInst(user) && use == LLVMGetOperandUse(user, 1);
    bool loads = LLVMIsALoadInst(user) && !LLVMGetVolatile(user);
    if (derives ? !only_loaded(user) : !loads && !copies_from)
      return false;
  }
  return true;
}

static bool is_address_taken(LLVMValueRef function) {
  FOR_EACH_USE (use, function)
    if (!ir_is_callee_use(use) && !LLVMIsABlockAddress(LLVMGetUser(use)))
      return true;
  return false;
}

static void add_symbol(struct unit *unit, LLVMValueRef value) {
  if (is_anonymous(value))
    return;
  LLVMLinkage linkage = LLVMGetLinkage(value);
  struct symbol *symbol = g_new(struct symbol, 1);
  *symbol = (struct symbol){
      .unit = unit,
      .name = g_strdup(ir_name(value)),
      .value = value,
      .is_function = LLVMIsAFunction(value) != NULL,
      .is_defined = !LLVMIsDeclaration(value),
      .is_local = ir_is_local(value),
      .is_inline = linkage == LLVMLinkOnceODRLinkage || linkage == LLVMAvailableExternallyLinkage,
      .is_replaceable = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage,
      .is_thread_local = LLVMIsAGlobalVariable(value) && LLVMIsThreadLocal(value),
      .references = g_ptr_array_new(),
      .indirect_calls = g_ptr_array_new(),
  };
  symbol->source_name = symbol->name;
  g_ptr_array_add(unit->symbols, symbol);
  g_hash_table_insert(unit->by_name, symbol->name, symbol);
  g_hash_table_insert(unit->by_value, value, symbol);
}

static void free_symbol(void *data) {
  struct symbol *symbol = data;
  g_ptr_array_unref(symbol->references);
  g_ptr_array_unref(symbol->indirect_calls);
  g_free(symbol->path);
  g_free(symbol->name);
  g_free(symbol);
}

static void note_uses(struct symbol *symbol) {
  bridge_remove_dead_users(symbol->value);
  if (symbol->is_function)
    symbol->is_address_taken |= is_address_taken(symbol->value);
  else
    symbol->is_constant = LLVMIsGlobalConstant(symbol->value) ||
                          (symbol->is_local && !symbol->is_thread_local &&
                           !symbol->is_address_taken && only_loaded(symbol->value));
}

/* Clones reach an alias as they reach a function of another file: by the address it has. */
static void replace_by_declaration(struct unit *unit, LLVMValueRef indirect, LLVMValueRef target) {
  struct symbol *aliased = g_hash_table_lookup(unit->by_value, target);
  if (aliased)
    aliased->is_address_taken = true;
  g_autofree char *name = g_strdup(ir_name(indirect));
  LLVMTypeRef type = LLVMGlobalGetValueType(indirect);
  ir_rename(indirect, "");
  LLVMValueRef declaration = LLVMGetTypeKind(type) == LLVMFunctionTypeKind
                                 ? LLVMAddFunction(unit->module, name, type)
                                 : LLVMAddGlobal(unit->module, type, name);
  LLVMReplaceAllUsesWith(indirect, declaration);
  add_symbol(unit, declaration);
}

static void remove_aliases(struct unit *unit) {
  for (LLVMValueRef alias; (alias = LLVMGetFirstGlobalAlias(unit->module));) {
    replace_by_declaration(unit, alias, LLVMAliasGetAliasee(alias));
    bridge_erase_global(alias);
  }
  for (LLVMValueRef ifunc; (ifunc = LLVMGetFirstGlobalIFunc(unit->module));) {
    replace_by_declaration(unit, ifunc, NULL);
    bridge_erase_global(ifunc);
  }
}

/* C++ names its own constructors after the file, and makes aliases for its classes. */
static void describe_hooks(GString *text, LLVMValueRef list) {
  for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
    LLVMValueRef row = LLVMGetOperand(LLVMGetInitializer(list), i);
    const char *name = ir_name(LLVMGetOperand(row, 1));
    if (!g_str_has_prefix(name, "_GLOBAL__") && !g_str_has_prefix(name, "__cxx_global"))
      g_string_append_printf(text, "%s %s %llu\n", ir_name(list), name,
                             LLVMConstIntGetZExtValue(LLVMGetOperand(row, 0)));
  }
}

static uint64_t measure_file_effects(LLVMModuleRef module) {
  size_t size;
  g_autoptr(GString) text = g_string_new(LLVMGetModuleInlineAsm(module, &size));
  g_string_replace(text, IOSTREAM_ASSEMBLY, "", 0);
  describe_hooks(text, LLVMGetNamedGlobal(module, "llvm.global_ctors"));
  describe_hooks(text, LLVMGetNamedGlobal(module, "llvm.global_dtors"));
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
    if (!g_str_has_prefix(ir_name(at), "_ZN"))
      g_string_append_printf(text, "%s=%s\n", ir_name(at), ir_name(LLVMAliasGetAliasee(at)));
  for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
    g_string_append_printf(text, "%s?%s\n", ir_name(at), ir_name(LLVMGetGlobalIFuncResolver(at)));
  return shape_of_text(text->str);
}

/* Only the plain code may start constructors, keep things alive or emit file-scope assembly. */
static void remove_file_effects(LLVMModuleRef module) {
  static const char *const lists[] = {"llvm.global.annotations", "llvm.global_ctors",
                                      "llvm.global_dtors", "llvm.used", "llvm.compiler.used"};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    LLVMValueRef list = LLVMGetNamedGlobal(module, lists[i]);
    if (list)
      LLVMDeleteGlobal(list);
  }
  LLVMSetModuleInlineAsm2(module, "", 0);
}

/* glibc's inline bodies, such as putc_unlocked, would store into libc's own structures. */
static void prefer_models(struct symbol *symbol) {
  bool borrowed = LLVMGetLinkage(symbol->value) == LLVMAvailableExternallyLinkage;
  if (!borrowed || (symbol->is_function && libc_kind_of(symbol->name) == LIBC_UNKNOWN))
    return;
  if (symbol->is_function)
    bridge_drop_body(symbol->value);
  symbol->is_defined = symbol->is_inline = false;
}

struct unit *unit_new(LLVMModuleRef module, enum tc_side side, const char *path) {
  struct unit *unit = g_new(struct unit, 1);
  adopt_section_hooks(module);
  *unit = (struct unit){
      .side = side,
      .module = module,
      .path = g_strdup(path),
      .origin = shape_of_text(path),
      .file_effects = measure_file_effects(module),
      .symbols = g_ptr_array_new_with_free_func(free_symbol),
      .by_name = g_hash_table_new(g_str_hash, g_str_equal),
      .by_value = g_hash_table_new(NULL, NULL),
      .ignored_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .structs = g_hash_table_new(g_str_hash, g_str_equal),
  };
  FOR_EACH_FUNCTION (function, module) {
    LLVMSetComdat(function, NULL);
    add_symbol(unit, function);
  }
  FOR_EACH_GLOBAL (global, module) {
    LLVMSetComdat(global, NULL);
    add_symbol(unit, global);
  }
  marks_read(unit);
  remove_file_effects(module);
  remove_aliases(unit);
  FOR_EACH (struct symbol *, symbol, unit->symbols)
    prefer_models(symbol);
  FOR_EACH (struct symbol *, symbol, unit->symbols)
    note_uses(symbol);
  return unit;
}

void unit_free(struct unit *unit) {
  if (unit->module)
    LLVMDisposeModule(unit->module);
  g_hash_table_unref(unit->by_name);
  g_hash_table_unref(unit->by_value);
  g_hash_table_unref(unit->ignored_lines);
  g_hash_table_unref(unit->structs);
  g_ptr_array_unref(unit->symbols);
  g_free(unit->path);
  g_free(unit);
}
