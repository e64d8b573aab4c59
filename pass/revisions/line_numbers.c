/* Recognises __LINE__ in code that had to be compiled with its true value. */
#include "unit.h"

#include <string.h>

static bool equals_own_line(LLVMValueRef call, unsigned index) {
  LLVMValueRef argument = index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : NULL;
  return LLVMIsAConstantInt(argument) && LLVMGetIntTypeWidth(LLVMTypeOf(argument)) <= 64 &&
         LLVMGetDebugLocLine(call) > 0 &&
         LLVMConstIntGetZExtValue(argument) == LLVMGetDebugLocLine(call);
}

/* What __FILE__ or __func__ leave. */
static bool names_own_place(LLVMValueRef call, unsigned index) {
  LLVMValueRef argument = index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : NULL;
  const char *text = ir_string_in(argument);
  if (!text)
    return false;
  unsigned length;
  const char *name = LLVMGetDebugLocFilename(call, &length);
  g_autofree char *path = g_strndup(name, length);
  g_autofree char *file = g_path_get_basename(path);
  return strstr(text, file) || g_str_has_prefix(ir_name(argument), "__func__") ||
         strstr(ir_name(argument), "_FUNCTION__");
}

struct parameter {
  int64_t number; /* from 1 */
  bool is_line;
};

static void note_parameter(LLVMMetadataRef variable, LLVMValueRef address, void *context) {
  (void)address;
  struct parameter *parameter = context;
  struct debug_node node = bridge_describe(variable);
  parameter->is_line |= node.value == parameter->number && strstr(node.name, "line");
}

static bool is_named_line(LLVMValueRef callee, unsigned index) {
  struct parameter parameter = {.number = index + 1};
  if (LLVMIsAFunction(callee) && !LLVMIsDeclaration(callee))
    bridge_each_local(callee, note_parameter, &parameter);
  return parameter.is_line;
}

/* Calls on other lines that do the same are no chance. */
static bool callers_pass_their_lines(LLVMValueRef call, unsigned index) {
  enum { ENOUGH_CALLERS = 8 };
  unsigned others = 0;
  FOR_EACH_USE (use, LLVMGetCalledValue(call)) {
    LLVMValueRef other = LLVMGetUser(use);
    if (!ir_is_callee_use(use) || LLVMGetDebugLocLine(other) == LLVMGetDebugLocLine(call))
      continue;
    if (!equals_own_line(other, index))
      return false;
    if (++others == ENOUGH_CALLERS)
      break;
  }
  return others > 0;
}

/* Whether an argument is __LINE__, and not a number that happens to equal it. In doubt it is a
 * number: the function then counts as changed when it moves, and is merely compared. */
bool is_own_line(LLVMValueRef instruction, unsigned index) {
  return ir_is_call(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
         equals_own_line(instruction, index) &&
         (names_own_place(instruction, index - 1) || names_own_place(instruction, index + 1) ||
          callers_pass_their_lines(instruction, index) ||
          is_named_line(LLVMGetCalledValue(instruction), index));
}

struct line_use {
  LLVMValueRef call;
  unsigned index;
  uint64_t key; /* the callee and the texts that it gets, which tell one message from another */
  bool is_taken;
};

static uint64_t key_of(const struct unit *unit, LLVMValueRef call, unsigned index) {
  const struct symbol *callee = g_hash_table_lookup(unit->by_value, LLVMGetCalledValue(call));
  uint64_t key = index + (callee ? shape_of_text(callee->name) : 0);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (ir_string_in(LLVMGetOperand(call, i)) && !names_own_place(call, i))
      key += shape_of_text(ir_string_in(LLVMGetOperand(call, i)));
  return key;
}

static GArray *line_uses_of(const struct symbol *function) {
  GArray *uses = g_array_new(false, false, sizeof(struct line_use));
  g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
  FOR_EACH (LLVMValueRef, call, instructions)
    for (unsigned i = 0; ir_is_call(call) && i < LLVMGetNumArgOperands(call); i++)
      if (is_own_line(call, i))
        g_array_append_vals(uses,
                            &(struct line_use){call, i, key_of(function->unit, call, i), false}, 1);
  return uses;
}

struct renumbering {
  struct line_use use;
  uint64_t line;
};

static void match_uses(const struct symbol *new, GArray *renumberings) {
  g_autoptr(GArray) old_uses = line_uses_of(new->counterpart);
  g_autoptr(GArray) new_uses = line_uses_of(new);
  for (guint i = 0; i < old_uses->len; i++) {
    const struct line_use *before = &g_array_index(old_uses, struct line_use, i);
    for (guint j = 0; j < new_uses->len; j++) {
      struct line_use *now = &g_array_index(new_uses, struct line_use, j);
      if (now->is_taken || now->key != before->key)
        continue;
      now->is_taken = true;
      g_array_append_vals(renumberings,
                          &(struct renumbering){*before, LLVMGetDebugLocLine(now->call)}, 1);
      break;
    }
  }
}

/* All are found before any is changed, since one use is evidence for another. */
void adopt_line_numbers(const GPtrArray *new_symbols) {
  g_autoptr(GArray) renumberings = g_array_new(false, false, sizeof(struct renumbering));
  FOR_EACH (const struct symbol *, new, new_symbols)
    if (new->is_function &&new->value &&new->counterpart &&new->counterpart->value)
      match_uses(new, renumberings);
  for (guint i = 0; i < renumberings->len; i++) {
    const struct renumbering *each = &g_array_index(renumberings, struct renumbering, i);
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(each->use.call, each->use.index));
    LLVMSetOperand(each->use.call, each->use.index, LLVMConstInt(type, each->line, false));
  }
}
