/* Compares constructors, destructors, aliases and file-scope assembly, which a patch can change
 * without touching any function body. They are read before unit_new strips them from the module. */
#include "exports.h"
#include "promises.h"
#include "safeguards.h"

#include <string.h>

enum moment { AT_START, AT_EXIT, MOMENTS };

struct hook {
  size_t unit; /* an index into twin.units */
  LLVMValueRef function;
  uint64_t priority;
};

struct file_effects {
  GPtrArray *hooks[TC_SIDES][MOMENTS];
  json_t *aliases[TC_SIDES];  /* name to what it stands for */
  json_t *assembly[TC_SIDES]; /* text to a file that has it */
};

struct file_effects *file_effects_new(void) {
  struct file_effects *effects = g_new(struct file_effects, 1);
  for (int side = 0; side < TC_SIDES; side++) {
    for (int moment = 0; moment < MOMENTS; moment++)
      effects->hooks[side][moment] = g_ptr_array_new_with_free_func(g_free);
    effects->aliases[side] = json_object();
    effects->assembly[side] = json_object();
  }
  return effects;
}

static void read_hooks(GPtrArray *hooks, LLVMValueRef list, size_t unit) {
  for (int i = 0; list && i < LLVMGetNumOperands(LLVMGetInitializer(list)); i++) {
    LLVMValueRef row = LLVMGetOperand(LLVMGetInitializer(list), i);
    struct hook hook = {unit, LLVMGetOperand(row, 1),
                        LLVMConstIntGetZExtValue(LLVMGetOperand(row, 0))};
    g_ptr_array_add(hooks, g_memdup2(&hook, sizeof hook));
  }
}

/* Skips C++ names: the compiler makes aliases of its own for constructors and destructors. */
static void add_alias(json_t *aliases, LLVMValueRef alias, LLVMValueRef target) {
  if (!g_str_has_prefix(ir_name(alias), "_ZN"))
    json_object_set_new_nocheck(aliases, ir_name(alias), json_text(ir_name(target)));
}

void read_file_effects(struct check *check, LLVMModuleRef module, enum tc_side side) {
  struct file_effects *effects = check->file_effects;
  size_t unit = check->twin.units->len;
  adopt_section_hooks(module);
  read_hooks(effects->hooks[side][AT_START], LLVMGetNamedGlobal(module, "llvm.global_ctors"), unit);
  read_hooks(effects->hooks[side][AT_EXIT], LLVMGetNamedGlobal(module, "llvm.global_dtors"), unit);
  for (LLVMValueRef at = LLVMGetFirstGlobalAlias(module); at; at = LLVMGetNextGlobalAlias(at))
    add_alias(effects->aliases[side], at, LLVMAliasGetAliasee(at));
  for (LLVMValueRef at = LLVMGetFirstGlobalIFunc(module); at; at = LLVMGetNextGlobalIFunc(at))
    add_alias(effects->aliases[side], at, LLVMGetGlobalIFuncResolver(at));
  size_t size;
  const char *text = LLVMGetModuleInlineAsm(module, &size);
  if (size > 0 && !g_str_equal(text, IOSTREAM_ASSEMBLY))
    json_object_set_new_nocheck(effects->assembly[side], text,
                                json_text(LLVMGetSourceFileName(module, &size)));
}

static struct symbol *symbol_of(const struct check *check, const struct hook *hook) {
  const struct unit *unit = check->twin.units->pdata[hook->unit];
  const struct symbol *symbol = g_hash_table_lookup(unit->by_value, hook->function);
  return symbol ? symbol->definition : NULL;
}

static int compare_priorities(const void *one, const void *other) {
  uint64_t first = (*(const struct hook *const *)one)->priority;
  uint64_t second = (*(const struct hook *const *)other)->priority;
  return (first > second) - (first < second);
}

static GPtrArray *hooks_in_order(const struct check *check, enum tc_side side, enum moment moment) {
  GPtrArray *functions = g_ptr_array_new();
  g_ptr_array_sort(check->file_effects->hooks[side][moment], compare_priorities);
  FOR_EACH (const struct hook *, hook, check->file_effects->hooks[side][moment])
    if (symbol_of(check, hook))
      g_ptr_array_add(functions, symbol_of(check, hook));
  return functions;
}

GPtrArray *constructors_of(const struct check *check, enum tc_side side) {
  return hooks_in_order(check, side, AT_START);
}

G_GNUC_PRINTF(3, 4)
static void add_gap(const struct check *check, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  json_array_append_new(json_object_get(check->analysis, "gaps"),
                        json_pack("{s:o, s:s, s:o}", "name", json_text(name), "cause",
                                  "cannot-call", "reason", json_text(reason)));
}

/* False for the initialiser that C++ generates for each file, which comes and goes with the file's
 * variables. */
static bool is_written_by_hand(const struct symbol *function) {
  return is_project_code(function) && !g_str_has_prefix(function->name, "_GLOBAL__") &&
         !g_str_has_prefix(function->name, "__cxx_global");
}

/* Removes from `functions`, and returns, those whose counterpart is not in `of_other_side`.
 * Generated ones are removed but not returned. */
static GPtrArray *take_unmatched(GPtrArray *functions, const GPtrArray *of_other_side) {
  GPtrArray *unmatched = g_ptr_array_new();
  for (guint i = functions->len; i-- > 0;) {
    struct symbol *function = functions->pdata[i];
    if (g_ptr_array_find((GPtrArray *)of_other_side, function->counterpart, NULL))
      continue;
    g_ptr_array_remove_index(functions, i);
    if (is_written_by_hand(function))
      g_ptr_array_add(unmatched, function);
  }
  return unmatched;
}

/* Marks the variables that the constructor reaches as changed. Returns whether there are any. */
static bool change_variables_of(struct symbol *constructor) {
  g_autoptr(GHashTable) reach = reach_of(constructor);
  bool has_variables = false;
  FOR_EACH_SYMBOL (symbol, reach) {
    has_variables |= is_state(symbol);
    if (is_state(symbol) && symbol->counterpart)
      symbol->is_changed = symbol->counterpart->is_changed = true;
  }
  return has_variables;
}

static bool acts_on_world(struct symbol *constructor) {
  g_autoptr(GHashTable) reach = reach_of(constructor);
  FOR_EACH_SYMBOL (symbol, reach)
    FOR_EACH (const struct symbol *, used, symbol->references)
      if (used->is_function && !used->definition && !g_str_has_prefix(used->name, "__ubsan_") &&
          !is_allocator(used->name) && libc_kind_of(used->name) != LIBC_PURE &&
          libc_kind_of(used->name) != LIBC_READER)
        return true;
  return false;
}

/* A constructor that only sets variables is compared through them. Any other constructor or
 * destructor that was added, removed or reordered is a gap. */
static void note_changed_hook(const struct check *check, struct symbol *function,
                              enum moment moment, const char *how) {
  if (moment == AT_START && change_variables_of(function) && !acts_on_world(function))
    return;
  add_gap(check, function->source_name,
          "%s %s %s, and no call shows what it does; review that by hand", function->source_name,
          how, moment == AT_START ? "before main" : "at exit");
}

static void compare_hooks(const struct check *check, enum moment moment) {
  g_autoptr(GPtrArray) before = hooks_in_order(check, TC_OLD, moment);
  g_autoptr(GPtrArray) now = hooks_in_order(check, TC_NEW, moment);
  g_autoptr(GPtrArray) removed = take_unmatched(before, now);
  g_autoptr(GPtrArray) added = take_unmatched(now, before);
  FOR_EACH (struct symbol *, function, removed)
    note_changed_hook(check, function, moment, "no longer runs");
  FOR_EACH (struct symbol *, function, added)
    note_changed_hook(check, function, moment, "now runs");
  FOR_EACH (struct symbol *, function, now)
    if (function_index < before->len && before->pdata[function_index] != function->counterpart &&
        is_written_by_hand(function))
      note_changed_hook(check, function, moment, "runs in another order");
}

/* The definition that a name stands for, following an alias if it is one. */
static const struct symbol *meaning_of(const struct check *check, enum tc_side side,
                                       const char *name) {
  const json_t *target = json_object_get(check->file_effects->aliases[side], name);
  name = target ? json_string_value(target) : name;
  FOR_EACH (const struct symbol *, symbol, check->definitions[side])
    if (strcmp(symbol->name, name) == 0)
      return symbol;
  return NULL;
}

static void compare_side(const struct check *check, enum tc_side side) {
  const struct file_effects *effects = check->file_effects;
  const char *key;
  json_t *value;
  json_object_foreach(effects->aliases[side], key, value) {
    const struct symbol *own = meaning_of(check, side, key);
    const struct symbol *other = meaning_of(check, !side, key);
    if (own && other && own->counterpart != other)
      add_gap(check, key, "%s is an alias, and stands for other code now; it was not compared",
              key);
  }
  json_object_foreach(effects->assembly[side], key, value) {
    g_autofree char *file = g_path_get_basename(json_string_value(value));
    if (!json_object_get(effects->assembly[!side], key))
      add_gap(check, file,
              "the file-scope assembly in %s changed, which twincall cannot see into; review that "
              "by hand",
              file);
  }
}

/* The linker gathers the variables of a named section into a table, which code walks without naming
 * any of them. So no target is seen to reach one that joins or leaves it. */
static void compare_sections(const struct check *check, enum tc_side side) {
  FOR_EACH (const struct symbol *, symbol, check->definitions[side]) {
    const char *own = symbol->is_function ? NULL : LLVMGetSection(symbol->value);
    const struct symbol *other = symbol->counterpart;
    if (own && *own && *own != '.' && is_project_code(symbol) &&
        (!other || g_strcmp0(own, LLVMGetSection(other->value)) != 0))
      add_gap(check, symbol->source_name,
              "%s %s the section %s, and code that walks that section was not compared; review "
              "that by hand",
              symbol->source_name, side == TC_NEW ? "joined" : "left", own);
  }
}

static char *find_loss(const struct check *check, struct symbol *function) {
  char *loss = find_narrowed_counter(check, function);
  loss = loss ? loss : find_narrowed_local(function);
  return loss ? loss : find_lost_reentrancy(function);
}

static void compare_promises(const struct check *check) {
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (!symbol->counterpart || !is_project_code(symbol))
      continue;
    g_autofree char *loss =
        symbol->is_function && symbol->is_changed ? find_loss(check, symbol) : NULL;
    const char *broken = loss ? loss : find_broken_promise(symbol);
    if (broken)
      add_gap(check, symbol->source_name, "%s %s; review that by hand", symbol->source_name,
              broken);
  }
}

GList *aliases_of(const struct check *check, enum tc_side side) {
  GList *names = NULL;
  const char *name;
  json_t *target;
  json_object_foreach(check->file_effects->aliases[side], name, target) names =
      g_list_prepend(names, (char *)name);
  return names;
}

void compare_file_effects(struct check *check) {
  if (check->is_single)
    return;
  for (int moment = 0; moment < MOMENTS; moment++)
    compare_hooks(check, moment);
  for (int side = 0; side < TC_SIDES; side++) {
    compare_side(check, side);
    compare_sections(check, side);
  }
  compare_promises(check);
}
