/* A *setting* gives values to some macros, or undefines them. To find those that meet a condition,
 * clang preprocesses one generated file that has the unit's macros and an #if for each setting. */
#include "configurations/solve.h"

#include "compile/compiler.h"
#include "compile/failures.h"
#include "configurations/condition.h"
#include "model/remarks.h"
#include "support/files.h"
#include "support/strings.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MACROS_CHANGED = 4, MOST_SETTINGS = 4000, MOST_SETTINGS_VERIFIED = 3 };

static const char answer_word[] = "twincall_setting_";

typedef struct {
  Subject *subject;
  const Suspect *suspect;
  const Unit *unit;
  const Condition *condition;
  const char *defined;
  const char *processor_flag; /* or NULL */
  GPtrArray *variables;       /* the macros that may be varied */
  GPtrArray *settings;        /* each a list of "NAME=VALUE", or "NAME" to undefine it */
  char *errors;               /* of a setting that reaches the suspect, and does not preprocess */
} Solver;

static void solver_clear(Solver *solver) {
  g_ptr_array_unref(solver->variables);
  g_ptr_array_unref(solver->settings);
  g_free(solver->errors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Solver, solver_clear)

/* Adds each setting that extends `so_far` by `count` of the variables from index `first` on. Each
 * of them gets one of the values, or is undefined. */
static void add_settings(const Solver *solver, GPtrArray *so_far, guint first, guint count) {
  const GPtrArray *values = solver->condition->values;
  if (count == 0) {
    GPtrArray *setting = strings_new();
    strings_extend(setting, so_far);
    g_ptr_array_add(solver->settings, setting);
    return;
  }
  for (guint i = first; i < solver->variables->len; i++) {
    for (guint choice = 0; choice <= values->len && solver->settings->len < MOST_SETTINGS;
         choice++) {
      strings_add_printf(so_far, "%s%s%s", (const char *)solver->variables->pdata[i],
                         choice ? "=" : "", choice ? (const char *)values->pdata[choice - 1] : "");
      add_settings(solver, so_far, i + 1, count - 1);
      g_ptr_array_remove_index(so_far, so_far->len - 1);
    }
  }
}

static char *name_in(const char *item) {
  return g_strndup(item, strcspn(item, "="));
}

static void append_trial(const Solver *solver, const GPtrArray *setting, guint index,
                         GString *text) {
  g_autoptr(GString) restore = g_string_new(NULL);
  FOR_EACH (const char *, item, setting) {
    g_autofree char *name = name_in(item);
    g_string_append_printf(text, "#pragma push_macro(\"%s\")\n#undef %s\n", name, name);
    if (strchr(item, '='))
      g_string_append_printf(text, "#define %s %s\n", name, strchr(item, '=') + 1);
    g_string_append_printf(restore, "#pragma pop_macro(\"%s\")\n", name);
  }
  g_string_append_printf(text, "#if %s\n%s%u\n#endif\n%s", solver->condition->expression->str,
                         answer_word, index, restore->str);
}

/* Returns clang's output, which has `answer_word` and the index of each setting that meets the
 * condition. */
static GString *try_settings(const Solver *solver, GError **error) {
  g_autoptr(GString) text = g_string_new(solver->defined);
  FOR_EACH (const GPtrArray *, setting, solver->settings)
    append_trial(solver, setting, setting_index, text);
  g_autofree char *path = workspace_scratch_path(solver->subject->workspace, "conditions.c");
  g_autoptr(GPtrArray) units = units_new();
  const Unit *probe = units_add(units, path, solver->unit->flags);
  g_autoptr(Process) clang = file_write(path, text->str, text->len, error)
                                 ? compiler_run(solver->subject, solver->suspect->side, probe,
                                                WORDS("-E", "-P", "-ferror-limit=0"), error)
                                 : NULL;
  return clang ? process_output(clang) : NULL;
}

static Configuration *configuration_of(const Solver *solver, const GPtrArray *setting,
                                       bool is_forced) {
  g_autoptr(GPtrArray) words = strings_of(WORDS(solver->processor_flag));
  FOR_EACH (const char *, item, setting)
    strings_add_printf(words, "-%c%.*s", strchr(item, '=') ? 'D' : 'U',
                       (int)strlen(item) - (g_str_has_suffix(item, "=1") ? 2 : 0), item);
  g_autofree char *name = strings_join(words, " ");
  Configuration *configuration = configuration_new(name);
  strings_extend(configuration->flags, words);
  FOR_EACH (const char *, item, setting)
    if (is_forced)
      g_ptr_array_add(configuration->forced, name_in(item));
  return configuration;
}

/* Sets `found` if the real unit reaches the suspect with this setting. It tries -D and -U alone,
 * and then also skips the tree's own definitions, since a config.h may set the macro again. */
static bool verify(Solver *solver, const GPtrArray *setting, Configuration **found,
                   GError **error) {
  g_autoptr(GArray) alone = g_array_new(FALSE, FALSE, sizeof(Suspect));
  g_array_append_vals(alone, solver->suspect, 1);
  for (int is_forced = 0; is_forced <= 1 && !*found; is_forced++) {
    g_autoptr(Configuration) configuration = configuration_of(solver, setting, is_forced);
    g_autofree char *errors = NULL;
    g_autofree char *macros = suspects_preprocess(
        solver->subject, solver->suspect->side, solver->unit, configuration, alone, &errors, error);
    if (!macros)
      return false;
    if (errors && !solver->errors)
      solver->errors = g_strdup_printf("with %s: %s", configuration->name, errors);
    if (!errors && suspect_is_shown(solver->subject, solver->suspect, macros))
      *found = g_steal_pointer(&configuration);
  }
  return true;
}

static bool search(Solver *solver, Configuration **found, GError **error) {
  g_autoptr(GPtrArray) so_far = strings_new();
  for (guint count = !solver->processor_flag; count <= MOST_MACROS_CHANGED; count++)
    add_settings(solver, so_far, 0, count);
  g_autoptr(GString) answers = try_settings(solver, error);
  const char *at = answers ? answers->str : NULL;
  for (int tries = 0; at && !*found && tries < MOST_SETTINGS_VERIFIED; tries++) {
    at = strstr(at, answer_word);
    size_t index = at ? strtoul(at += strlen(answer_word), NULL, 10) : G_MAXSIZE;
    if (index < solver->settings->len &&
        !verify(solver, solver->settings->pdata[index], found, error))
      return false;
  }
  return answers != NULL;
}

/* Whether the condition could be met if the macros in `more` were varied as well. */
static bool would_help(const Solver *solver, const GPtrArray *more, bool *helps, GError **error) {
  *helps = false;
  if (more->len == 0)
    return true;
  g_auto(Solver) wider = *solver;
  wider.variables = strings_new();
  wider.settings = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  wider.errors = NULL;
  strings_extend(wider.variables, more);
  strings_extend(wider.variables, solver->variables);
  g_autoptr(GPtrArray) so_far = strings_new();
  for (guint count = 1; count <= MOST_MACROS_CHANGED; count++)
    add_settings(&wider, so_far, 0, count);
  g_autoptr(GString) answers = try_settings(&wider, error);
  *helps = answers && strstr(answers->str, answer_word);
  return answers != NULL;
}

static bool explain(const Solver *solver, GPtrArray *const set_by[], GError **error) {
  Subject *subject = solver->subject;
  const char *path = solver->suspect->included ? solver->suspect->included : solver->suspect->path;
  g_autofree char *place = suspect_place(solver->suspect);
  g_autofree char *users = strings_join(set_by[SET_BY_USER], ", ");
  g_autofree char *platforms = strings_join(set_by[SET_BY_PLATFORM], ", ");
  g_autofree char *why = solver->errors ? failure_first_error(solver->errors) : NULL;
  bool is_excluded = false;
  if (!why && !would_help(solver, set_by[SET_BY_USER], &is_excluded, error))
    return false;
  if (solver->condition->is_never_met || solver->condition->macros->len == 0)
    note_about(subject->notes, NOTE_INACTIVE, path, "%s changed, but no configuration compiles it",
               place);
  else if (why)
    gap_add(
        subject->gaps, failure_cause(solver->errors), path,
        "%s changed under an #if that is false here, and does not compile when it is turned on: %s",
        place, why);
  else if (is_excluded)
    note_about(subject->notes, NOTE_EXCLUDED, path,
               "%s changed, but your setting of %s turns it off", place, users);
  else if (*platforms)
    gap_add(
        subject->gaps, CAUSE_OTHER_PLATFORM, path,
        "%s changed, but the change is for another system, processor or compiler: it depends on %s",
        place, platforms);
  else
    gap_add(subject->gaps, CAUSE_UNREACHED, path,
            "%s changed, but the #if around it is false, and no setting of its macros was found to "
            "turn it on; give its flags after --",
            place);
  return true;
}

/* -march=native if the condition tests a macro such as __AVX2__, which only such a flag sets. */
static const char *processor_flag_for(const Condition *condition) {
  FOR_EACH (const char *, macro, condition->macros)
    if (starts_with_any(macro,
                        WORDS("__SSE3", "__SSSE", "__SSE4", "__AVX", "__BMI", "__FMA", "__POPCNT",
                              "__LZCNT", "__AES", "__PCLMUL", "__SHA", "__F16C")))
      return "-march=native";
  return NULL;
}

bool solve_suspect(Subject *subject, const Suspect *suspect, Configuration **found,
                   GError **error) {
  const Unit *unit = units_reader_of(subject->units[suspect->side], suspect->path);
  g_autoptr(Condition) condition = condition_new(subject, suspect);
  const char *processor_flag = processor_flag_for(condition);
  g_autoptr(Process) clang =
      compiler_run(subject, suspect->side, unit, WORDS("-E", "-dM", processor_flag), error);
  if (!clang)
    return false;
  g_autoptr(GString) defined = process_output(clang);
  g_auto(Solver)
      solver = {subject,       suspect,
                unit,          condition,
                defined->str,  processor_flag,
                strings_new(), g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                NULL};
  g_autoptr(GPtrArray) by_user = strings_new();
  g_autoptr(GPtrArray) by_platform = strings_new();
  GPtrArray *const set_by[] = {[SET_BY_PROJECT] = solver.variables,
                               [SET_BY_USER] = by_user,
                               [SET_BY_PLATFORM] = by_platform};
  FOR_EACH (const char *, macro, condition->macros)
    strings_add(set_by[condition_setter_of(subject, suspect->side, unit, defined->str, macro)],
                macro);
  return search(&solver, found, error) && (*found || explain(&solver, set_by, error));
}
