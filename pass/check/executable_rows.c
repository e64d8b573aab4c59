/* Emits what worker/executables.h describes. */
#include "executables.h"

#include "hints.h"
#include "shapes.h"

#include <string.h>

static void emit_words(struct ir *ir, const GPtrArray *texts, LLVMValueRef *words) {
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  FOR_EACH (const char *, text, texts)
    g_ptr_array_add(rows, ir_string(ir, text));
  words[0] = ir_add_rows(ir, rows, "twincall.words", true);
  words[1] = ir_number(ir, rows->len);
}

static bool is_fresh(const struct executable *executable, const struct symbol *function) {
  for (size_t i = 0; i < json_array_size(executable->new_names); i++)
    if (strcmp(json_string_value(json_array_get(executable->new_names, i)),
               function->source_name) == 0)
      return true;
  return false;
}

struct ranked_case {
  const char *name;
  unsigned promise;
};

/* Ranks a test case by how likely it is to exercise a change. Reach is no guide, since any case may
 * reach one through its fixture. Cases that the patch adds come first, then those whose names share
 * the most words with a changed function. */
static unsigned promise_of(const GPtrArray *changed, const struct executable *executable,
                           const struct symbol *function) {
  unsigned most = 0;
  FOR_EACH (const struct symbol *, change, changed)
    most = MAX(most, count_shared_words(function->source_name, change->source_name));
  return is_fresh(executable, function) ? G_MAXUINT : most;
}

static int by_promise(const void *one, const void *other) {
  const unsigned first = ((const struct ranked_case *)one)->promise;
  const unsigned second = ((const struct ranked_case *)other)->promise;
  return (first < second) - (first > second);
}

static void emit_cases(struct check *check, const struct executable *executable,
                       struct ir_record *record) {
  enum { MOST_NAMESAKES = 32 };
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (is_new_code(symbol) && is_project_code(symbol))
      g_ptr_array_add(changed, symbol);
  g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(struct ranked_case));
  FOR_EACH (const struct symbol *, function, executable->cases)
    g_array_append_vals(
        ranked,
        &(struct ranked_case){function->source_name, promise_of(changed, executable, function)}, 1);
  g_array_sort(ranked, by_promise);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  guint fresh = 0;
  for (guint i = 0; i < ranked->len; i++) {
    const struct ranked_case *each = &g_array_index(ranked, struct ranked_case, i);
    fresh += each->promise == G_MAXUINT || (each->promise > 0 && i < MOST_NAMESAKES);
    g_ptr_array_add(names, (char *)each->name);
  }
  emit_words(ir, names, &IR_FIELD(*record, struct tc_executable, cases));
  IR_FIELD(*record, struct tc_executable, fresh_cases) = ir_number(ir, fresh);
}

static LLVMValueRef executable_row(struct check *check, const struct executable *executable) {
  struct ir *ir = &check->twin.ir;
  struct ir_record record = {0};
  const struct command_words found = find_command_words(executable);
  IR_FIELD(record, struct tc_executable, file) = ir_string(ir, executable->file);
  IR_FIELD(record, struct tc_executable, kind) = ir_number(ir, executable->kind);
  IR_FIELD(record, struct tc_executable, takes_input) = ir_number(ir, found.takes_input);
  for (int side = 0; side < TC_SIDES; side++) {
    (&IR_FIELD(record, struct tc_executable, start))[side] =
        revision_of(check, executable->entry.symbol, side)->value;
    (&IR_FIELD(record, struct tc_executable, set_up))[side] =
        executable->set_up ? revision_of(check, executable->set_up, side)->value : NULL;
    (&IR_FIELD(record, struct tc_executable, constructors))[side] =
        emit_constructors(ir, executable->constructors[side]);
  }
  emit_words(ir, found.options, &IR_FIELD(record, struct tc_executable, options));
  emit_words(ir, found.words, &IR_FIELD(record, struct tc_executable, words));
  emit_words(ir, found.variables, &IR_FIELD(record, struct tc_executable, variables));
  emit_cases(check, executable, &record);
  g_ptr_array_unref(found.options);
  g_ptr_array_unref(found.words);
  g_ptr_array_unref(found.variables);
  return ir_record_value(ir, &record, sizeof(struct tc_executable));
}

/* Whether the worker must not alter the arguments that a test passes to this entry. Variable
 * arguments have to match the fixed ones, such as a format. And if an obstacle left the parameters
 * without roles, a buffer's length could be mistaken for a plain number. */
static bool keeps_arguments(const struct check *check, const struct entry *entry) {
  const struct tc_type *signature = signature_of(check, entry, TC_NEW);
  bool keeps = LLVMIsFunctionVarArg(LLVMGlobalGetValueType(entry->symbol->value));
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_type *type = type_of(signature, i);
    keeps |=
        points_to(type, TC_IGNORED) ||
        (entry->obstacle && is_pointer(type) && member_at(signature, i)->role == TC_GENERATED &&
         !member_at(signature, i)->length && length_of(signature, i) >= 0);
  }
  return keeps;
}

void emit_executables(struct check *check) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_autoptr(GPtrArray) watched = g_ptr_array_new();
  FOR_EACH (const struct executable *, executable, check->executables->items)
    g_ptr_array_add(rows, executable_row(check, executable));
  FOR_EACH (const struct entry *, entry, check->executables->watched)
    g_ptr_array_add(watched, ir_number(ir, keeps_arguments(check, entry)));
  struct ir_record record = {0};
  IR_FIELD(record, struct tc_executables, items) =
      ir_add_rows(ir, rows, "twincall.executables", true);
  IR_FIELD(record, struct tc_executables, count) = ir_number(ir, rows->len);
  IR_FIELD(record, struct tc_executables, watched) =
      ir_add_rows(ir, watched, "twincall.watched", true);
  IR_FIELD(record, struct tc_executables, watched_count) = ir_number(ir, watched->len);
  LLVMSetLinkage(ir_add_private(ir, ir_record_value(ir, &record, sizeof(struct tc_executables)),
                                "__twincall_executables", true),
                 LLVMExternalLinkage);
}
