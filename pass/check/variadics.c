/* Follows the va_list of a variadic function, to see who reads the arguments. */
#include "caller.h"

#include <string.h>

struct journey {
  GHashTable *seen;
  GHashTable *readers; /* the functions that get the list */
  bool goes_to_printf;
  bool escapes; /* to code outside the project that is not printf */
};

bool is_variadic(const struct symbol *function) {
  return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function->value));
}

/* A va_list is an array, and is passed as the address of its element. */
static LLVMValueRef variable_of(LLVMValueRef list) {
  return LLVMIsAGetElementPtrInst(list) ? LLVMGetOperand(list, 0) : list;
}

static void follow_list(struct journey *journey, const struct unit *unit, LLVMValueRef list);

/* Calls through pointers are ignored: they lead into the project, or to a generated callback, which
 * reads no va_list. */
static void follow_into_call(struct journey *journey, const struct unit *unit, LLVMValueRef call,
                             LLVMValueRef list) {
  const struct symbol *callee = named_callee(unit, call);
  const struct symbol *body = body_of_callee(unit, call);
  if (g_str_has_prefix(ir_callee_name(call), "llvm.va_copy"))
    follow_list(journey, unit, variable_of(LLVMGetOperand(call, 0)));
  if (!callee || LLVMIsAIntrinsicInst(call))
    return;
  if (!body) {
    bool is_printf = name_suggests(callee->name, HINT_LIBC_PRINTS_LIST);
    journey->goes_to_printf |= is_printf;
    journey->escapes |= !is_printf;
    return;
  }
  g_hash_table_add(journey->readers, (void *)body);
  for (unsigned i = 0; i < MIN(LLVMGetNumArgOperands(call), LLVMCountParams(body->value)); i++)
    if (LLVMGetOperand(call, i) == list)
      follow_list(journey, body->unit, LLVMGetParam(body->value, i));
}

static void follow_list(struct journey *journey, const struct unit *unit, LLVMValueRef list) {
  if (!g_hash_table_add(journey->seen, list))
    return;
  FOR_EACH_USE (use, list) {
    LLVMValueRef user = LLVMGetUser(use);
    if (is_sanitizer_check(user))
      continue;
    if (ir_is_call(user))
      follow_into_call(journey, unit, user, list);
    else if (LLVMIsAGetElementPtrInst(user) || (LLVMIsALoadInst(user) && LLVMIsAAllocaInst(list)))
      follow_list(journey, unit, user);
    else if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
      follow_list(journey, unit, LLVMGetOperand(user, 1));
  }
}

static void note_letter(LLVMValueRef value, bool letters[static 128]) {
  if (LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 32 &&
      LLVMConstIntGetZExtValue(value) < 128)
    letters[LLVMConstIntGetZExtValue(value)] = true;
}

/* Whether the readers compare characters with '%', 's', and 'd' or 'u', as a printf does. */
static bool shows_printf_language(GHashTable *readers) {
  bool letters[128] = {false};
  FOR_EACH_SYMBOL (reader, readers) {
    g_autoptr(GPtrArray) instructions = ir_instructions(reader->value);
    FOR_EACH (LLVMValueRef, at, instructions) {
      for (unsigned i = 1; LLVMIsASwitchInst(at) && i < LLVMGetNumSuccessors(at); i++)
        note_letter(bridge_case_value(at, i - 1), letters);
      if (LLVMIsAICmpInst(at) || (ir_is_call(at) && LLVMGetNumArgOperands(at) == 2))
        note_letter(LLVMGetOperand(at, 1), letters); /* the call may be strchr */
    }
  }
  return letters['%'] && letters['s'] && (letters['d'] || letters['u']);
}

enum list_fate fate_of_list(const struct symbol *function) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  struct journey journey = {.seen = seen, .readers = readers};
  g_hash_table_add(readers, (void *)function);
  FOR_EACH (LLVMValueRef, at, instructions)
    if (g_str_has_prefix(ir_callee_name(at), "llvm.va_start"))
      follow_list(&journey, function->unit, variable_of(LLVMGetOperand(at, 0)));
  if (journey.escapes)
    return LIST_ESCAPES;
  return journey.goes_to_printf || shows_printf_language(readers) ? LIST_IS_FOR_PRINTF
                                                                  : LIST_IS_READ;
}
