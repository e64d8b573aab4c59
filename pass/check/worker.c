/* The stages that build a worker, in order. */
#include "caller.h"

#include "adapters.h"
#include "executables.h"
#include "lines/lines.h"
#include "proof/request.h"

#include <unistd.h>

static void want_reach(struct symbol *root) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  if (root && !root->is_wanted) {
    root->is_wanted = true;
    g_ptr_array_add(queue, root);
  }
  FOR_EACH (struct symbol *, user, queue) {
    FOR_EACH (struct symbol *, used, user->references) {
      if (used->definition && !used->definition->is_wanted) {
        used->definition->is_wanted = true;
        g_ptr_array_add(queue, used->definition);
      }
    }
  }
}

static void want_both(struct symbol *new) {
  want_reach(new);
  want_reach(new->counterpart);
}

static void want_descriptors(const struct check *check, const struct entry *entry) {
  FOR_EACH (struct symbol *, descriptor, check->descriptors)
    if (g_hash_table_contains(entry->reach, descriptor))
      want_both(descriptor);
}

static bool touches_wanted_state(struct symbol *constructor) {
  g_autoptr(GHashTable) reach = reach_of(constructor);
  FOR_EACH_SYMBOL (symbol, reach)
    if (symbol->is_wanted && !symbol->is_function && !symbol->is_constant)
      return true;
  return false;
}

static bool is_wanted_on_one_side(const struct symbol *symbol) {
  return symbol->counterpart && !symbol->is_function &&
         symbol->is_wanted != symbol->counterpart->is_wanted;
}

/* Marks an executable's code for compiling. A variable of its own files that only one side uses is
 * unpaired, so that it is not compared. */
static void want_executable(const struct executable *executable) {
  want_both(executable->entry.symbol);
  if (executable->set_up)
    want_both(executable->set_up);
  for (int side = 0; side < TC_SIDES; side++)
    FOR_EACH (struct symbol *, constructor, executable->constructors[side])
      want_reach(constructor);
  for (int side = 0; side < TC_SIDES; side++) {
    const GPtrArray *const lists[] = {executable->own_code[side], executable->copies[side]};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
      FOR_EACH (struct symbol *, symbol, lists[i])
        if (is_wanted_on_one_side(symbol))
          symbol->counterpart = symbol->counterpart->counterpart = NULL;
  }
}

/* Returns whether there is any executable to run. */
static bool select_executables(const struct check *check) {
  FOR_EACH (const struct executable *, executable, check->executables->items)
    want_executable(executable);
  FOR_EACH (const struct entry *, entry, check->executables->watched)
    want_both(entry->symbol);
  return check->executables->items->len > 0;
}

/* Only what the entries reach is compiled. Returns whether any target is among them. */
static bool select_code(struct check *check) {
  bool has_target = false;
  FOR_EACH (struct entry *, entry, check->entries) {
    if (is_called(entry)) {
      has_target |= entry->flags & TC_IS_TARGET && !entry->is_helper;
      want_both(entry->symbol);
      want_descriptors(check, entry);
    }
  }
  check->executables->are_alone = !has_target;
  has_target |= select_executables(check);
  FOR_EACH (struct symbol *, invariant, check->invariants)
    want_both(invariant);
  for (int side = 0; side < TC_SIDES; side++) {
    if (check->harness[side])
      want_reach(unit_definition(check->harness[side]->unit, HARNESS_SET_UP));
    g_autoptr(GPtrArray) constructors = constructors_of(check, side);
    FOR_EACH (struct symbol *, symbol, constructors) {
      if (touches_wanted_state(symbol)) {
        g_ptr_array_add(check->constructors[side], symbol);
        want_reach(symbol);
      }
    }
  }
  /* A variable that only one side uses is compiled on both, so that it can be compared. */
  FOR_EACH (struct symbol *, new, check->definitions[TC_NEW])
    if (is_wanted_on_one_side(new))
      want_both(new);
  FOR_EACH (struct symbol *, new, check->definitions[TC_NEW])
    if (is_wanted_on_one_side(new))
      new->counterpart = new->counterpart->counterpart = NULL;
  return has_target;
}

/* Code that no entry reaches has probes too, which never run. */
static void list_probes(struct check *check) {
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  for (int side = TC_SIDES; side-- > 0;)
    FOR_EACH (struct symbol *, symbol, check->definitions[side])
      if (check->is_single
              ? is_new_code(symbol)
              : symbol->is_function && symbol->file && !g_path_is_absolute(symbol->file) &&
                    (symbol->is_changed || !symbol->counterpart))
        g_ptr_array_add(functions, symbol);
  check->twin.stretches = find_stretches(&check->twin, functions, !check->is_single);
  FOR_EACH (const struct stretch *, stretch, check->twin.stretches)
    json_array_append(json_object_get(check->analysis, "probes"), stretch->probe);
}

static void run_stages(struct check *check) {
  LLVMModuleRef host = check->twin.ir.module;
  if (!load_programs(check))
    return;
  compare_file_effects(check);
  choose_entries(check);
  find_setters(check);
  choose_executables(check);
  describe_changes(check);
  list_adapters(check);
  bool has_worker =
      json_array_size(json_object_get(check->analysis, "unknown")) == 0 && select_code(check);
  json_object_set_new(check->analysis, "has_worker", json_boolean(has_worker));
  list_probes(check);
  if (json_object_get(check->plan, "proof"))
    answer_proof_request(check, json_object_get(check->plan, "proof"));
  else if (has_worker && link_units(&check->twin))
    emit_worker(check);
  const char *path = json_string_value(json_object_get(check->plan, "analysis"));
  if (!path || json_dump_file(check->analysis, path, JSON_COMPACT) != 0)
    ir_diagnose(host, NULL, LLVMDSError, "cannot write the analysis to %s",
                path ? path : "nowhere");
}

void build_worker(LLVMModuleRef host, const char *plan_path) {
  json_error_t error;
  json_t *plan = json_load_file(plan_path, 0, &error);
  if (!plan) {
    ir_diagnose(host, NULL, LLVMDSError, "cannot read the plan %s: %s", plan_path, error.text);
    return;
  }
  struct check check = {.twin = twin_open(host, NULL),
                        .plan = plan,
                        .analysis = json_pack("{s:[], s:[], s:[]}", "probes", "dictionary", "gaps"),
                        .definitions = {g_ptr_array_new(), g_ptr_array_new()},
                        .entries = g_ptr_array_new(),
                        .constructors = {g_ptr_array_new(), g_ptr_array_new()},
                        .file_effects = file_effects_new(),
                        .is_single = json_is_true(json_object_get(plan, "single")),
                        .descriptors = g_ptr_array_new(),
                        .setters = g_array_new(false, false, sizeof(struct setter)),
                        .invariants = g_ptr_array_new(),
                        .kinds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                         (GDestroyNotify)g_ptr_array_unref)};
  type_table_describe_callbacks(check.twin.types, read_parameter_names, &check);
  run_stages(&check);
  /* Clang has nothing to compile then. Nothing is freed, which would take up to a second. */
  if (!json_is_true(json_object_get(check.analysis, "has_worker")) ||
      json_object_get(check.analysis, "parts"))
    _exit(ir_has_failed());
}
