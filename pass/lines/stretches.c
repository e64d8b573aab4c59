/* Divides functions into stretches, and describes each as docs/design/check-protocol.md says. */
#include "drafts.h"

#include <string.h>

struct divider {
  const struct symbol *function;
  const struct edits *edits; /* or NULL */
  GPtrArray *stretches;
  GHashTable *keys; /* the keys already used in this function */
};

/* A stretch whose instructions are still being collected. */
struct reading {
  LLVMValueRef start;
  json_t *lines;
  json_t *changed;
  json_t *jumps;
  uint64_t code;
  uint64_t novelty;
  bool is_changed;
  bool is_live;
};

static struct reading begin_reading(LLVMValueRef start) {
  return (struct reading){
      .start = start, .lines = json_array(), .changed = json_array(), .jumps = json_array()};
}

static void add_line(json_t *lines, unsigned line) {
  for (size_t i = 0; i < json_array_size(lines); i++)
    if (json_integer_value(json_array_get(lines, i)) == line)
      return;
  if (line)
    json_array_append_new(lines, json_integer(line));
}

json_t *valid_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

json_t *hexadecimal(uint64_t number) {
  return json_sprintf("%016" G_GINT64_MODIFIER "x", number);
}

const char *file_of_symbol(const struct symbol *symbol) {
  return symbol->path ? symbol->path : symbol->file ? symbol->file : "";
}

static uint64_t code_of_place(const struct symbol *function) {
  g_autofree char *file = g_path_get_basename(file_of_symbol(function));
  return mix_codes(mix_codes(shape_of_text(file), shape_of_text(function->source_name)),
                   mix_codes(function->unit->side, function->line));
}

/* Identifies a stretch. The key is the same in every copy of an inline function, and in every build
 * that has the same code on these lines. */
static uint64_t key_of(const struct divider *divider, const struct reading *reading) {
  uint64_t key = mix_codes(code_of_place(divider->function), reading->code);
  for (size_t i = 0; i < json_array_size(reading->lines); i++)
    key = mix_codes(key, json_integer_value(json_array_get(reading->lines, i)));
  while (!g_hash_table_add(divider->keys, GSIZE_TO_POINTER(key)))
    key = mix_codes(key, 0);
  return key;
}

static const char *name_on_new_side(const struct symbol *symbol) {
  return (symbol->unit->side == TC_NEW ? symbol : symbol->counterpart)->source_name;
}

/* The changed names through which a target reaches this function: its own or, if only one side has
 * it, those of its changed users. */
static json_t *changes_behind(const struct divider *divider) {
  const struct symbol *function = divider->function;
  json_t *names = json_array();
  const GPtrArray *users =
      divider->edits ? g_hash_table_lookup(divider->edits->users, function) : NULL;
  if (function->counterpart)
    json_array_append_new(names, valid_text(name_on_new_side(function)));
  for (guint i = 0; users && i < users->len; i++)
    json_array_append_new(names, valid_text(name_on_new_side(users->pdata[i])));
  return names;
}

static void describe_edit(const struct divider *divider, const struct reading *reading,
                          json_t *probe) {
  const struct symbol *function = divider->function;
  json_object_update_new(probe, json_pack("{sb sO sO sb sb}", "is_changed", true, "changed",
                                          reading->changed, "jumps", reading->jumps, "is_dead",
                                          !reading->is_live, "aborts",
                                          is_bound_to_abort(function->unit, reading->start)));
  if (reading->novelty && function->counterpart)
    json_object_set_new(probe, "novelty",
                        hexadecimal(mix_codes(reading->novelty, code_of_place(function))));
}

static void free_stretch(void *stretch) {
  json_decref(((struct stretch *)stretch)->probe);
  g_free(stretch);
}

/* Returns the stretch, or NULL if it is of no interest. */
static struct stretch *end_reading(const struct divider *divider, const struct reading *reading,
                                   bool is_entry) {
  const struct symbol *function = divider->function;
  const bool is_new = function->unit->side == TC_NEW;
  struct stretch *stretch = NULL;
  if (reading->is_changed || is_entry || (is_new && json_array_size(reading->lines) > 0)) {
    stretch = g_new(struct stretch, 1);
    *stretch = (struct stretch){function,
                                reading->start,
                                NULL,
                                {0},
                                is_entry,
                                reading->is_changed && reading->is_live,
                                json_pack("{so so so so sb so}", "function",
                                          valid_text(function->source_name), "file",
                                          valid_text(file_of_symbol(function)), "key",
                                          hexadecimal(key_of(divider, reading)), "lines",
                                          is_new ? json_incref(reading->lines) : json_array(),
                                          "is_old", !is_new, "changes", changes_behind(divider))};
    g_ptr_array_add(divider->stretches, stretch);
  }
  if (reading->is_changed)
    describe_edit(divider, reading, stretch->probe);
  json_decref(reading->lines);
  json_decref(reading->changed);
  json_decref(reading->jumps);
  return stretch;
}

static void add_edit(struct reading *reading, const struct edit *edit, unsigned line) {
  add_line(edit->is_jump_only ? reading->jumps : reading->changed, line);
  reading->is_changed = true;
  reading->is_live |= edit->is_live;
  reading->code = mix_codes(reading->code, edit->code);
  reading->novelty = MAX(reading->novelty, edit->novelty);
}

/* Lifetime and debug markers give no line: a lifetime ends on a closing brace, which is not
 * code. */
static bool has_own_line(LLVMValueRef instruction) {
  return !g_str_has_prefix(ir_callee_name(instruction), "llvm.lifetime.") &&
         !g_str_has_prefix(ir_callee_name(instruction), "llvm.dbg.");
}

static bool reports_failed_check(LLVMBasicBlockRef block) {
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
    if (strstr(ir_callee_name(at), "__ubsan_handle"))
      return true;
  return false;
}

/* If a parameter or the result changed its type or meaning, the function's entry counts as changed
 * code, so some call of it must run. */
static void read_signature(const struct divider *divider, struct reading *reading) {
  const struct symbol *function = divider->function;
  const struct symbol *other = function->counterpart;
  add_line(reading->lines, function->line);
  if (divider->edits && other && function->unit->side == TC_NEW &&
      (function->is_retyped || code_of_type(LLVMGlobalGetValueType(function->value)) !=
                                   code_of_type(LLVMGlobalGetValueType(other->value))))
    add_edit(reading, &(struct edit){.is_live = true, .novelty = shape_of_text(function->name)},
             function->line);
}

/* A call may not return, so a changed line after one begins a stretch of its own. */
static void divide_block(const struct divider *divider, LLVMBasicBlockRef block) {
  const struct symbol *function = divider->function;
  bool is_entry = block == LLVMGetEntryBasicBlock(function->value);
  struct reading reading = begin_reading(bridge_first_insertion_point(block));
  if (is_entry)
    read_signature(divider, &reading);
  unsigned line_of_call = 0;
  for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
    const struct edit *edit =
        divider->edits ? g_hash_table_lookup(divider->edits->instructions, at) : NULL;
    const unsigned line = LLVMGetDebugLocLine(at);
    if (edit && !edit->is_jump_only && line_of_call && line > line_of_call &&
        !LLVMIsAReturnInst(at)) {
      end_reading(divider, &reading, is_entry);
      reading = begin_reading(at);
      is_entry = false;
      line_of_call = 0;
    }
    if (has_own_line(at))
      add_line(reading.lines, line);
    if (edit && (line || !edit->is_jump_only))
      add_edit(&reading, edit, line);
    if (ir_is_call(at) && !LLVMIsAIntrinsicInst(at))
      line_of_call = line;
  }
  end_reading(divider, &reading, is_entry);
}

static unsigned first_line_of_case(LLVMValueRef choice, LLVMValueRef value) {
  for (unsigned i = 1; i < LLVMGetNumSuccessors(choice); i++) {
    if (bridge_case_value(choice, i - 1) != value)
      continue;
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetSuccessor(choice, i)); at;
         at = LLVMGetNextInstruction(at))
      if (LLVMGetDebugLocLine(at) > LLVMGetDebugLocLine(choice))
        return LLVMGetDebugLocLine(at);
  }
  return LLVMGetDebugLocLine(choice);
}

static void add_cases(const struct divider *divider, LLVMValueRef choice) {
  const GArray *cases = divider->edits ? g_hash_table_lookup(divider->edits->cases, choice) : NULL;
  for (guint i = 0; cases && i < cases->len; i++) {
    const struct changed_case *changed = &g_array_index(cases, struct changed_case, i);
    struct reading reading = begin_reading(choice);
    add_edit(&reading,
             &(struct edit){.is_live = true,
                            .code = bridge_hash_number(changed->value),
                            .novelty = changed->novelty},
             0);
    struct stretch *stretch = end_reading(divider, &reading, false);
    stretch->case_value = changed->value;
    json_object_set_new(stretch->probe, "label_before",
                        json_integer(first_line_of_case(choice, changed->value)));
  }
}

static void add_ways(const struct divider *divider, LLVMValueRef branch) {
  const unsigned ways =
      divider->edits ? GPOINTER_TO_UINT(g_hash_table_lookup(divider->edits->ways, branch)) : 0;
  const unsigned line = LLVMGetDebugLocLine(branch);
  for (unsigned way = 0; line && way < 2; way++) {
    if (!(ways >> way & 1))
      continue;
    struct reading reading = begin_reading(branch);
    const uint64_t code = mix_codes(mix_codes(line, LLVMGetDebugLocColumn(branch)), way);
    add_edit(&reading, &(struct edit){.is_live = true, .code = code, .novelty = code}, line);
    end_reading(divider, &reading, false)->guard = (struct guard){true, 0, !way, !way};
  }
}

GPtrArray *find_stretches(const struct twin *twin, const GPtrArray *functions, bool seeks_edits) {
  GPtrArray *stretches = g_ptr_array_new_with_free_func(free_stretch);
  struct edits edits = seeks_edits ? find_edits(twin, functions) : (struct edits){0};
  FOR_EACH (const struct symbol *, function, functions) {
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    const struct divider divider = {function, seeks_edits ? &edits : NULL, stretches, keys};
    FOR_EACH_BLOCK (block, function->value) {
      if (reports_failed_check(block))
        continue;
      divide_block(&divider, block);
      add_cases(&divider, LLVMGetBasicBlockTerminator(block));
      add_ways(&divider, LLVMGetBasicBlockTerminator(block));
    }
  }
  if (seeks_edits) {
    clear_edits(&edits);
    add_readings_of_data(twin, stretches);
  }
  return stretches;
}

static LLVMValueRef build_guard(const struct ir *ir, const struct stretch *stretch) {
  const struct guard *guard = &stretch->guard;
  LLVMValueRef value = LLVMGetOperand(stretch->start, guard->operand);
  if (LLVMTypeOf(value) == ir->pointer)
    value = LLVMBuildSub(
        ir->builder, LLVMBuildPtrToInt(ir->builder, value, ir->i64, ""),
        LLVMBuildPtrToInt(ir->builder, bridge_underlying_object(value), ir->i64, ""), "");
  value = LLVMBuildIntCast2(ir->builder, value, ir->i64, false, "");
  return LLVMBuildICmp(ir->builder, LLVMIntULE,
                       LLVMBuildSub(ir->builder, value, ir_number(ir, guard->first), ""),
                       ir_number(ir, guard->last - guard->first), "");
}

void position_in_stretch(struct ir *ir, const struct stretch *stretch) {
  ir_position_before(ir, stretch->start);
  if (!stretch->case_value && !stretch->guard.is_set)
    return;
  LLVMValueRef is_taken = stretch->guard.is_set ? build_guard(ir, stretch)
                                                : LLVMBuildICmp(ir->builder, LLVMIntEQ,
                                                                LLVMGetOperand(stretch->start, 0),
                                                                stretch->case_value, "");
  ir_position_before(ir, bridge_insert_if(is_taken, stretch->start));
}
