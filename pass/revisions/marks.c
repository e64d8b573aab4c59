/* Reads the marks of twincall.h. */
#include "unit.h"

#include <string.h>

static unsigned mark_named(const char *text) {
  static const struct {
    const char *text;
    enum mark mark;
  } marks[] = {{"twincall.diff", MARK_DIFF},
               {"twincall.ignore", MARK_IGNORE},
               {"twincall.invariant", MARK_INVARIANT},
               {"twincall.pure", MARK_PURE}};
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
    if (g_strcmp0(text, marks[i].text) == 0)
      return marks[i].mark;
  return 0;
}

/* Both an entry of the global list and a call for a field hold: subject, text, file, line. */
static unsigned mark_of(LLVMValueRef annotation) {
  return mark_named(ir_string_in(LLVMGetOperand(annotation, 1)));
}

static GPtrArray *global_annotations(LLVMModuleRef module) {
  GPtrArray *entries = g_ptr_array_new();
  LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global.annotations");
  for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++)
    g_ptr_array_add(entries, LLVMGetOperand(LLVMGetInitializer(list), i));
  return entries;
}

/* C++ marks a field at each access. The calls would hide the address from the optimizer. */
static void read_field_annotations(struct unit *unit) {
  g_autoptr(GPtrArray) calls =
      ir_calls_to(LLVMGetNamedFunction(unit->module, "llvm.ptr.annotation.p0.p0"));
  FOR_EACH (LLVMValueRef, call, calls) {
    const char *file = ir_string_in(LLVMGetOperand(call, 2));
    if (file && mark_of(call) == MARK_IGNORE) {
      g_autofree char *name = g_path_get_basename(file);
      unsigned long long line = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 3));
      g_hash_table_add(unit->ignored_lines, g_strdup_printf("%s:%llu", name, line));
    }
    LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
    LLVMInstructionEraseFromParent(call);
  }
}

static void read_kept(struct unit *unit, const char *name) {
  LLVMValueRef list = LLVMGetNamedGlobal(unit->module, name);
  for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
    LLVMValueRef entry = LLVMGetOperand(LLVMGetInitializer(list), i);
    struct symbol *symbol = g_hash_table_lookup(
        unit->by_value, LLVMIsAConstantStruct(entry) ? LLVMGetOperand(entry, 1) : entry);
    if (symbol)
      symbol->is_kept = true;
  }
}

void marks_read(struct unit *unit) {
  read_kept(unit, "llvm.global_dtors");
  read_kept(unit, "llvm.used");
  read_kept(unit, "llvm.compiler.used");
  g_autoptr(GPtrArray) entries = global_annotations(unit->module);
  FOR_EACH (LLVMValueRef, entry, entries) {
    struct symbol *symbol = g_hash_table_lookup(unit->by_value, LLVMGetOperand(entry, 0));
    if (symbol)
      symbol->marks |= mark_of(entry);
  }
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    if (symbol->is_function) {
      /* The compiler's own const and pure attributes make the same promise. */
      symbol->marks |= bridge_only_reads(symbol->value) ? MARK_PURE : 0;
    } else {
      LLVMMetadataRef variable = bridge_variable_of(symbol->value);
      symbol->marks |= variable && bridge_describe(variable).has_ignore_tag ? MARK_IGNORE : 0;
    }
  }
  LLVMValueRef constructors = LLVMGetNamedGlobal(unit->module, "llvm.global_ctors");
  for (int i = 0; constructors && i < LLVMGetNumOperands(LLVMGetInitializer(constructors)); i++) {
    LLVMValueRef entry = LLVMGetOperand(LLVMGetInitializer(constructors), i);
    struct symbol *symbol = g_hash_table_lookup(unit->by_value, LLVMGetOperand(entry, 1));
    if (symbol)
      symbol->marks |= MARK_CONSTRUCTOR;
  }
  read_field_annotations(unit);
}

LLVMValueRef marks_first_target(LLVMModuleRef module) {
  g_autoptr(GPtrArray) entries = global_annotations(module);
  FOR_EACH (LLVMValueRef, entry, entries)
    if (mark_of(entry) == MARK_DIFF && LLVMIsAFunction(LLVMGetOperand(entry, 0)))
      return LLVMGetOperand(entry, 0);
  return NULL;
}

void marks_remove_assumptions(LLVMModuleRef module) {
  g_autoptr(GPtrArray) calls = ir_calls_to(LLVMGetNamedFunction(module, "__twincall_drop"));
  FOR_EACH (LLVMValueRef, call, calls)
    LLVMInstructionEraseFromParent(call);
}
