/* Chooses the executables that reach a change. A tool's main may be among the project's files. The
 * others come as guests: the driver compiled them only to be run, and they are no part of what
 * changed. */
#include "executables.h"

#include "shapes.h"

#include <string.h>

/* In instructions on one side, before the optimizer. */
enum { MOST_GUEST_CODE = 300000 };

struct chooser {
  struct check *check;
  GHashTable *project_files;
  size_t guest_code;
};

static struct executable *executable_new(enum tc_executable_kind kind, const char *file,
                                         struct symbol *start) {
  struct executable *executable = g_new(struct executable, 1);
  *executable = (struct executable){
      .kind = kind,
      .file = file,
      .name = file,
      .entry = {.symbol = start, .flags = TC_IS_TARGET, .reach = reach_of(start)},
      .constructors = {g_ptr_array_new(), g_ptr_array_new()},
      .own_code = {g_ptr_array_new(), g_ptr_array_new()},
      .copies = {g_ptr_array_new(), g_ptr_array_new()},
      .cases = g_ptr_array_new()};
  return executable;
}

static void executable_free(void *data) {
  struct executable *executable = data;
  for (int side = 0; side < TC_SIDES; side++) {
    g_ptr_array_unref(executable->constructors[side]);
    g_ptr_array_unref(executable->own_code[side]);
    g_ptr_array_unref(executable->copies[side]);
  }
  g_ptr_array_unref(executable->cases);
  g_hash_table_unref(executable->entry.reach);
  g_free(executable);
}

static bool is_paired_function(const struct symbol *symbol, const char *name) {
  return symbol->is_function && !symbol->is_local && symbol->counterpart &&
         strcmp(symbol->name, name) == 0;
}

static bool takes_plain_arguments(struct check *check, const struct symbol *function) {
  const type_id id = describe_function(check, function);
  const struct tc_type *signature = type_table_get(check->twin.types, id);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_type *type = type_of(signature, i);
    if (!tc_is_integer(type) && type->kind != TC_FLOAT &&
        !(points_to(type, TC_CHAR) && type->flags & TC_TARGET_IS_CONST))
      return false;
  }
  return true;
}

/* Accepts only a changed function with plain arguments, no variables and no changed caller. A patch
 * may change a tool's function together with all its callers, and only main knows how to set up the
 * tool's objects and variables. */
bool can_stand_alone(struct check *check, struct symbol *function) {
  if (!is_paired_function(function, function->name) || !function->is_changed ||
      !unit_definition(function->unit, "main") || has_changed_caller(check, function) ||
      LLVMGlobalGetValueType(function->value) !=
          LLVMGlobalGetValueType(function->counterpart->value))
    return false;
  return !uses_variables(function) && takes_plain_arguments(check, function);
}

static struct symbol *find_function(const GPtrArray *definitions, const char *name) {
  FOR_EACH (struct symbol *, symbol, definitions)
    if (is_paired_function(symbol, name))
      return symbol;
  return NULL;
}

/* One header may go by several paths, such as "api.h" and "src/../api.h". */
static char *tidy_file_of(const char *file) {
  return g_canonicalize_filename(file, "/");
}

static bool is_copy(const struct chooser *chooser, const struct symbol *symbol) {
  g_autofree char *file = symbol->file ? tidy_file_of(symbol->file) : NULL;
  return file && g_hash_table_contains(chooser->project_files, file);
}

struct entry *public_entry_of(const struct check *check, const struct symbol *function) {
  FOR_EACH (struct entry *, entry, check->entries) {
    const struct symbol *symbol = entry->symbol;
    if (symbol->is_private || !function->file || strcmp(symbol->name, function->name) != 0)
      continue;
    g_autofree char *file = tidy_file_of(symbol->file);
    g_autofree char *other = tidy_file_of(function->file);
    if (symbol == function || symbol->counterpart == function || strcmp(file, other) == 0)
      return entry;
  }
  return NULL;
}

/* Sorts a guest's definitions into its own code and its copies of the project's. Its own code is
 * the same text on both sides, so is never a change, and its own variables are compared only where
 * it passes them to the project. All of it is private. */
static void sort_definitions(const struct chooser *chooser, struct executable *executable,
                             const GPtrArray *definitions, enum tc_side side) {
  struct check *check = chooser->check;
  g_autoptr(GHashTable) reach = reach_of(revision_of(check, executable->entry.symbol, side));
  if (executable->set_up)
    add_reach(reach, revision_of(check, executable->set_up, side));
  FOR_EACH (struct symbol *, symbol, definitions) {
    if (symbol->is_function && symbol->marks & MARK_CONSTRUCTOR) {
      g_ptr_array_add(executable->constructors[side], symbol);
      add_reach(reach, symbol);
    }
  }
  FOR_EACH (struct symbol *, symbol, definitions) {
    const bool is_own = !is_copy(chooser, symbol);
    symbol->is_private = true;
    symbol->is_changed &= !is_own;
    symbol->marks |= is_own && !symbol->is_function ? MARK_IGNORE : 0;
    if (g_hash_table_contains(reach, symbol))
      g_ptr_array_add((is_own ? executable->own_code : executable->copies)[side], symbol);
  }
  if (side == TC_NEW)
    FOR_EACH_SYMBOL (symbol, reach)
      g_hash_table_add(executable->entry.reach, symbol);
}

static size_t size_of_code(const GPtrArray *symbols) {
  size_t size = 0;
  FOR_EACH (const struct symbol *, symbol, symbols)
    size += symbol->is_function ? bridge_count_instructions(symbol->value) : 0;
  return size;
}

static void watch_callees(const struct check *check, const struct executable *executable) {
  GPtrArray *watched = check->executables->watched;
  FOR_EACH (const struct symbol *, caller, executable->own_code[TC_NEW]) {
    FOR_EACH (const struct symbol *, used, caller->references) {
      struct entry *entry =
          used->is_function && used->definition ? public_entry_of(check, used->definition) : NULL;
      if (entry && entry->symbol->counterpart && fits_frame(check, entry->symbol) &&
          fits_frame(check, entry->symbol->counterpart) && !g_ptr_array_find(watched, entry, NULL))
        g_ptr_array_add(watched, entry);
    }
  }
}

static bool is_reached_by_call(const struct check *check, const struct symbol *change) {
  FOR_EACH (const struct entry *, entry, check->entries)
    if (is_called(entry) && g_hash_table_contains(entry->reach, change))
      return true;
  return false;
}

/* A tool's main becomes a target, and so affects the verdict, only if it reaches a change that no
 * called entry does. It is then reported as "main" instead of by its file. */
static void make_target_if_needed(struct check *check, struct executable *tool) {
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_NEW]) {
    if (symbol->is_changed && g_hash_table_contains(tool->entry.reach, symbol) &&
        !is_reached_by_call(check, symbol)) {
      describe_entry(check, add_entry(check, tool->entry.symbol, TC_IS_TARGET));
      tool->name = tool->entry.symbol->source_name;
      return;
    }
  }
}

static void admit(struct check *check, struct executable *executable) {
  describe_entry(check, &executable->entry);
  if (executable->kind == TC_TOOL)
    make_target_if_needed(check, executable);
  else
    watch_callees(check, executable);
  if (executable->kind == TC_TEST)
    find_cases(executable);
  for (int side = 0; side < TC_SIDES; side++)
    g_ptr_array_extend(check->definitions[side], executable->copies[side], NULL, NULL);
  g_ptr_array_add(check->executables->items, executable);
  json_array_append_new(json_object_get(check->analysis, "executables"),
                        json_text(executable->file));
}

static struct executable *load_executable(struct chooser *chooser, const json_t *guest) {
  const bool is_tool = json_is_true(json_object_get(guest, "is_tool"));
  g_autoptr(GPtrArray) old = g_ptr_array_new();
  g_autoptr(GPtrArray) new = g_ptr_array_new();
  GPtrArray *const definitions[] = {[TC_OLD] = old, [TC_NEW] = new};
  if (!load_guest(chooser->check, guest, definitions, is_tool ? NULL : tame_test_code,
                  chooser->project_files))
    return NULL;
  struct symbol *harness = find_function(new, HARNESS_FUNCTION);
  struct symbol *start = harness ? harness : find_function(new, "main");
  if (!start)
    return NULL;
  const enum tc_executable_kind kind = harness ? TC_FOUND_HARNESS : is_tool ? TC_TOOL : TC_TEST;
  struct executable *executable =
      executable_new(kind, json_string_value(json_object_get(guest, "file")), start);
  executable->new_names = json_object_get(guest, "new_names");
  executable->set_up = harness ? find_function(new, HARNESS_SET_UP) : NULL;
  for (int side = 0; side < TC_SIDES; side++)
    sort_definitions(chooser, executable, definitions[side], side);
  return executable;
}

/* The driver lists the most promising first. */
static void consider_guest(struct chooser *chooser, const json_t *guest) {
  struct executable *executable = load_executable(chooser, guest);
  if (!executable)
    return;
  size_t size =
      size_of_code(executable->own_code[TC_NEW]) + size_of_code(executable->copies[TC_NEW]);
  if (!reaches_change(executable->entry.reach) || chooser->guest_code + size > MOST_GUEST_CODE) {
    executable_free(executable);
    return;
  }
  chooser->guest_code += size;
  admit(chooser->check, executable);
}

static void consider_main(struct check *check, struct symbol *main) {
  struct executable *tool = executable_new(TC_TOOL, main->unit->path, main);
  if (reaches_change(tool->entry.reach))
    admit(check, tool);
  else
    executable_free(tool);
}

static bool is_asked_for(const struct check *check) {
  return json_object_get(check->plan, "guests") && !check->harness[TC_NEW] &&
         json_is_true(json_object_get(check->analysis, "automatic"));
}

void choose_executables(struct check *check) {
  check->executables = g_new(struct executables, 1);
  *check->executables = (struct executables){
      .items = g_ptr_array_new_with_free_func(executable_free), .watched = g_ptr_array_new()};
  json_object_set_new(check->analysis, "executables", json_array());
  g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  bool has_change = false;
  FOR_EACH (const struct symbol *, symbol, check->definitions[TC_NEW]) {
    has_change |= symbol->is_changed;
    if (is_project_code(symbol))
      g_hash_table_add(files, tidy_file_of(symbol->file));
  }
  if (!has_change || !is_asked_for(check))
    return;
  FOR_EACH (struct symbol *, symbol, check->definitions[TC_NEW])
    if (is_paired_function(symbol, "main") && is_project_code(symbol))
      consider_main(check, symbol);
  struct chooser chooser = {check, files, 0};
  const json_t *guests = json_object_get(check->plan, "guests");
  for (size_t i = 0; i < json_array_size(guests); i++)
    consider_guest(&chooser, json_array_get(guests, i));
}
