#include "widths.h"

#include "check.h"

#include <limits.h>
#include <stdio.h>

static bool is_index(LLVMValueRef instruction) {
  LLVMUseRef use = LLVMGetFirstUse(instruction);
  return use && !LLVMGetNextUse(use) && LLVMIsAGetElementPtrInst(LLVMGetUser(use));
}

/* Whether this only widens an index or a truth value, which gives the same value on every target. A
 * char index is excluded, since the target decides its sign. */
static bool only_widens(LLVMValueRef instruction) {
  if (!LLVMIsAZExtInst(instruction) && !LLVMIsASExtInst(instruction))
    return false;
  LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(instruction, 0));
  unsigned bits = LLVMGetTypeKind(from) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(from) : 0;
  return bits == 1 || (bits > CHAR_BIT && is_index(instruction));
}

static bool computes(LLVMValueRef instruction) {
  return !only_widens(instruction) &&
         (LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryInstruction(instruction) ||
          LLVMIsACmpInst(instruction) || LLVMIsAStoreInst(instruction));
}

static void append_type(GString *text, LLVMValueRef value) {
  char *name = LLVMPrintTypeToString(LLVMTypeOf(value));
  g_string_append_printf(text, " %s", name);
  LLVMDisposeMessage(name);
}

static void append_types(GString *text, LLVMValueRef instruction) {
  g_string_append_printf(text, "%d.%d", LLVMGetInstructionOpcode(instruction),
                         LLVMIsAICmpInst(instruction) ? LLVMGetICmpPredicate(instruction) : 0);
  if (!is_index(instruction))
    append_type(text, instruction);
  if (LLVMGetNumOperands(instruction) > 0)
    append_type(text, LLVMGetOperand(instruction, 0));
  g_string_append_c(text, ';');
}

/* Appends only constants and function names. Other operands have no names here, and a change to one
 * shows on the line that computes it. */
static void append_operands(GString *text, LLVMValueRef instruction) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
    char *constant = LLVMIsAConstantInt(operand) || LLVMIsAConstantFP(operand)
                         ? LLVMPrintValueToString(operand)
                         : NULL;
    g_string_append_printf(text, "%s,",
                           constant                   ? constant
                           : LLVMIsAFunction(operand) ? ir_name(operand)
                                                      : "");
    LLVMDisposeMessage(constant);
  }
}

static void extend(json_t *line, const char *key, const GString *more) {
  const char *so_far = json_string_value(json_object_get(line, key));
  json_object_set_new(line, key, json_sprintf("%s%s", so_far ? so_far : "", more->str));
}

static json_t *line_of(json_t *lines, LLVMValueRef instruction) {
  unsigned length = 0;
  const char *name = LLVMGetDebugLocFilename(instruction, &length);
  unsigned number = LLVMGetDebugLocLine(instruction);
  if (number == 0 || length == 0 || name[0] == '/')
    return NULL;
  g_autofree char *file = g_utf8_make_valid(name, length);
  g_autofree char *place = g_strdup_printf("%s:%u", file, number);
  if (!json_object_get(lines, place))
    json_object_set_new(lines, place, json_pack("{ss si}", "file", file, "line", number));
  return json_object_get(lines, place);
}

static json_t *describe_function_lines(LLVMValueRef function) {
  json_t *lines = json_object();
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  FOR_EACH (LLVMValueRef, instruction, instructions) {
    json_t *line = line_of(lines, instruction);
    if (!line)
      continue;
    g_autoptr(GString) text = g_string_new(NULL);
    append_types(text, instruction);
    if (computes(instruction))
      extend(line, "types", text);
    append_operands(text, instruction);
    extend(line, "code", text);
  }
  return lines;
}

void print_widths(LLVMModuleRef module) {
  json_t *functions = json_object();
  FOR_EACH_FUNCTION (function, module) {
    g_autofree char *name = g_utf8_make_valid(ir_name(function), -1);
    if (!LLVMIsDeclaration(function))
      json_object_set_new(functions, name, describe_function_lines(function));
  }
  json_dumpf(functions, stdout, JSON_COMPACT);
  fflush(stdout);
  json_decref(functions);
}
