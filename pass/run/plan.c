/* Reads what the driver knows of the patch, and hands it the events of this file. */
#include "run.h"

#include "check/auxiliary_paths.h"
#include "files.h"

#include <errno.h>

struct run *run_open(LLVMModuleRef module, const char *folder) {
  g_autofree char *plan = g_build_filename(folder, RUN_PLAN, NULL);
  g_autofree char *options = g_build_filename(folder, RUN_OPTIONS, NULL);
  struct run *run = g_new(struct run, 1);
  *run = (struct run){.folder = g_strdup(folder),
                      .tree = g_build_filename(folder, RUN_TREE, NULL),
                      .plan = json_load_file(plan, 0, NULL),
                      .test_paths =
                          g_regex_new(TC_AUXILIARY_PATHS, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL),
                      .events = g_string_new(NULL)};
  if (run->plan && g_file_get_contents(options, &run->options, NULL, NULL))
    return run;
  ir_diagnose(module, NULL, LLVMDSError, "cannot read the plan in '%s' (" RUN_VARIABLE ")", folder);
  run_close(run, module);
  return NULL;
}

void run_close(struct run *run, LLVMModuleRef module) {
  g_autofree char *events = g_build_filename(run->folder, RUN_EVENTS, NULL);
  if (run->events->len > 0 && !append_at_once(events, run->events))
    ir_diagnose(module, NULL, LLVMDSError, "cannot write %s: %s", events, g_strerror(errno));
  g_string_free(run->events, true);
  g_regex_unref(run->test_paths);
  json_decref(run->plan);
  g_free(run->options);
  g_free(run->tree);
  g_free(run->folder);
  g_free(run);
}

char *run_path_in_tree(const struct run *run, const char *path) {
  size_t length = strlen(run->tree);
  return g_str_has_prefix(path, run->tree) && path[length] == '/'
             ? g_utf8_make_valid(path + length + 1, -1)
             : NULL;
}

static char *defining_file(LLVMValueRef value) {
  unsigned length = 0;
  const char *text = LLVMGetDebugLocFilename(value, &length);
  g_autofree char *name = g_strndup(text, length);
  text = LLVMGetDebugLocDirectory(value, &length);
  g_autofree char *given = g_strndup(length ? text : ".", length ? length : 1);
  g_autofree char *folder = g_canonicalize_filename(given, NULL);
  return g_canonicalize_filename(name ? name : "", folder);
}

void run_locate_symbols(const struct run *run, const struct unit *unit) {
  FOR_EACH (struct symbol *, symbol, unit->symbols) {
    if (!symbol->is_defined)
      continue;
    g_autofree char *file = symbol->file ? defining_file(symbol->value) : g_strdup(unit->path);
    symbol->path = run_path_in_tree(run, file);
    symbol->is_test = symbol->path && g_regex_match(run->test_paths, symbol->path, 0, NULL);
  }
}

bool run_plan_lists(const struct run *run, const char *list, const char *name) {
  return name && json_object_get(json_object_get(run->plan, list), name);
}

bool run_is_changed_file(const struct run *run, const char *path) {
  return run_plan_lists(run, "lines", path);
}

bool run_is_changed_line(const struct run *run, const char *path, unsigned line) {
  char key[sizeof "4294967295"];
  g_snprintf(key, sizeof key, "%u", line);
  return path && json_object_get(json_object_get(json_object_get(run->plan, "lines"), path), key);
}

/* What moves leaves a changed file behind. Any other namesake belongs to another program. */
bool run_may_pair(const struct run *run, const struct symbol *new, const struct symbol *old) {
  return !new->is_test && !old->is_test &&
         (g_strcmp0(new->path, old->path) == 0 || run_is_changed_file(run, old->path));
}

void run_add_event(struct run *run, json_t *event) {
  char *line = json_dumps(event, JSON_COMPACT);
  g_string_append_printf(run->events, "%s\n", line);
  free(line);
  json_decref(event);
}
