/* Makes a test serve as a harness: quiet, and able to run one of its cases alone. */
#include "executables.h"

#include <string.h>

static bool is_standard_stream(LLVMValueRef value) {
  const char *name = LLVMIsALoadInst(value) ? ir_name(LLVMGetOperand(value, 0)) : "";
  return strcmp(name, "stdout") == 0 || strcmp(name, "stderr") == 0;
}

static bool is_report(LLVMValueRef call) {
  static const char *const to_terminal[] = {"printf", "vprintf", "puts", "putchar", "perror", NULL};
  static const char *const to_stream[] = {"fprintf", "vfprintf", "fputs", "fputc",
                                          "putc",    "fwrite",   NULL};
  if (g_strv_contains(to_terminal, ir_callee_name(call)))
    return true;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (is_standard_stream(LLVMGetOperand(call, i)))
      return g_strv_contains(to_stream, ir_callee_name(call));
  return false;
}

static bool is_survivable_check(LLVMValueRef call) {
  return g_str_has_prefix(ir_callee_name(call), "__ubsan_handle_") &&
         !LLVMIsAUnreachableInst(LLVMGetNextInstruction(call));
}

/* Removes a test's own printing and recoverable UBSan reports, which say nothing about the
 * project. */
void tame_test_code(LLVMModuleRef module, void *project_files) {
  FOR_EACH_FUNCTION (function, module) {
    LLVMMetadataRef source = LLVMIsDeclaration(function) ? NULL : LLVMGetSubprogram(function);
    g_autofree char *file =
        source ? g_canonicalize_filename(bridge_describe(source).file, "/") : NULL;
    if (!file || g_hash_table_contains(project_files, file))
      continue;
    g_autoptr(GPtrArray) instructions = ir_instructions(function);
    FOR_EACH (LLVMValueRef, at, instructions)
      if (LLVMIsACallInst(at) && !LLVMGetFirstUse(at) && (is_report(at) || is_survivable_check(at)))
        LLVMInstructionEraseFromParent(at);
  }
}

/* A case is named like a test and has no parameters. It may have one if its address is taken, since
 * a framework then calls it and passes its state. */
static bool looks_like_case(const struct symbol *symbol) {
  static GRegex *named;
  if (!named)
    named = g_regex_new("^[Tt]est|_tests?$|_test_|[a-z]Test$", G_REGEX_RAW, 0, NULL);
  return symbol->is_function && symbol->counterpart &&
         LLVMCountParams(symbol->value) <= (symbol->is_address_taken ? 1 : 0) &&
         g_regex_match(named, symbol->source_name, 0, NULL);
}

static bool is_plain_step(const struct symbol *symbol) {
  return symbol->is_function && symbol->is_defined && symbol->counterpart &&
         LLVMCountParams(symbol->value) == 0 &&
         LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(symbol->value))) ==
             LLVMVoidTypeKind;
}

static bool is_fixture(const struct symbol *symbol) {
  return g_regex_match_simple("init|set_?up|tear_?down|clean|fini|begin|^end", symbol->source_name,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* A function that does nothing but call several others is a list of cases, whatever their names. */
static void add_listed_cases(const struct symbol *list, GHashTable *candidates) {
  enum { SHORTEST_LIST = 3 };
  if (!list->is_function || list->references->len < SHORTEST_LIST)
    return;
  FOR_EACH (const struct symbol *, used, list->references)
    if (!is_plain_step(used))
      return;
  FOR_EACH (struct symbol *, used, list->references)
    if (!is_fixture(used))
      g_hash_table_add(candidates, used);
}

/* A function that leads to several cases is a suite. */
static bool is_case(struct symbol *symbol, GHashTable *candidates) {
  g_autoptr(GHashTable) reach = reach_of(symbol);
  unsigned others = 0;
  FOR_EACH_SYMBOL (reached, reach)
    others += reached != symbol && g_hash_table_contains(candidates, reached);
  return others < 2;
}

void find_cases(struct executable *test) {
  g_autoptr(GHashTable) candidates = g_hash_table_new(NULL, NULL);
  FOR_EACH (struct symbol *, symbol, test->own_code[TC_NEW]) {
    if (looks_like_case(symbol))
      g_hash_table_add(candidates, symbol);
    add_listed_cases(symbol, candidates);
  }
  FOR_EACH (struct symbol *, symbol, test->own_code[TC_NEW])
    if (g_hash_table_contains(candidates, symbol) && is_case(symbol, candidates))
      g_ptr_array_add(test->cases, symbol);
  if (test->cases->len == 1)
    g_ptr_array_set_size(test->cases, 0);
}

static LLVMValueRef build_skips(struct ir *ir, const char *name, bool is_entering) {
  LLVMValueRef answer = IR_HOOK(ir, "__twincall_skips_case", ir->i32, ir_string(ir, name),
                                ir_number(ir, is_entering));
  return LLVMBuildIsNotNull(ir->builder, answer, "");
}

static LLVMValueRef first_after_locals(LLVMValueRef function) {
  bridge_gather_allocas(function);
  LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
  while (LLVMIsAAllocaInst(at))
    at = LLVMGetNextInstruction(at);
  return at;
}

/* A case that is skipped returns zero, which frameworks take for a pass. */
static void guard_entry(struct ir *ir, LLVMValueRef function, const char *name) {
  FOR_EACH_BLOCK (block, function) {
    if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block))) {
      ir_position_before(ir, LLVMGetBasicBlockTerminator(block));
      ir_call_hook(ir, "__twincall_leave_case", ir->nothing, NULL, 0);
    }
  }
  LLVMValueRef first = first_after_locals(function);
  ir_position_before(ir, first);
  LLVMValueRef branch = bridge_insert_if(build_skips(ir, name, true), first);
  LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
  ir_position_before(ir, branch);
  if (result == ir->nothing)
    LLVMBuildRetVoid(ir->builder);
  else
    LLVMBuildRet(ir->builder, LLVMConstNull(result));
  LLVMInstructionEraseFromParent(branch);
}

/* Skips the call that registers a skipped case, as in run_test(test_pop), so that the framework
 * does not run its fixture either. */
static void guard_registration(struct ir *ir, LLVMValueRef call, const char *name) {
  ir_position_before(ir, call);
  LLVMValueRef branch =
      bridge_insert_if(LLVMBuildNot(ir->builder, build_skips(ir, name, false), ""), call);
  LLVMInstructionRemoveFromParent(call);
  LLVMPositionBuilderBefore(ir->builder, branch);
  LLVMInsertIntoBuilder(ir->builder, call);
}

static void guard_case(struct ir *ir, const struct symbol *function, const char *name) {
  if (!function->is_wanted)
    return;
  g_autoptr(GPtrArray) registrations = g_ptr_array_new();
  FOR_EACH_USE (use, function->value)
    if (LLVMIsACallInst(LLVMGetUser(use)) && !ir_is_callee_use(use) &&
        !LLVMGetFirstUse(LLVMGetUser(use)) && LLVMIsAFunction(LLVMGetCalledValue(LLVMGetUser(use))))
      g_ptr_array_add(registrations, LLVMGetUser(use));
  FOR_EACH (LLVMValueRef, call, registrations)
    guard_registration(ir, call, name);
  guard_entry(ir, function->value, name);
}

static void add_row(struct check *check, GHashTable *rows, guint first_row,
                    const struct symbol *function) {
  const struct entry *entry =
      function->is_function && function->is_wanted ? public_entry_of(check, function) : NULL;
  guint index = 0;
  if (entry && g_ptr_array_find(check->executables->watched, entry, &index))
    g_hash_table_insert(rows, function->value, GUINT_TO_POINTER(first_row + index));
}

void instrument_test(struct check *check, const struct executable *test) {
  g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
  struct watch watch = {check->executables->watched, check->executables->items->len, rows, true};
  FOR_EACH (const struct entry *, entry, check->entries)
    watch.first_row += is_called(entry) && !check->executables->are_alone;
  watch.first_row += check->executables->are_alone ? 0 : check->setters->len;
  for (int side = 0; side < TC_SIDES; side++) {
    FOR_EACH (const struct entry *, entry, watch.entries)
      g_hash_table_insert(rows, revision_of(check, entry->symbol, side)->value,
                          GUINT_TO_POINTER(watch.first_row + entry_index));
    FOR_EACH (const struct symbol *, copy, test->copies[side])
      add_row(check, rows, watch.first_row, copy);
  }
  watch_code(check, &watch, test->own_code);
  FOR_EACH (const struct symbol *, function, test->cases) {
    guard_case(&check->twin.ir, function, function->source_name);
    guard_case(&check->twin.ir, function->counterpart, function->source_name);
  }
}
