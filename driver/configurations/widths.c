#include "configurations/widths.h"

#include "compile/compiler.h"
#include "compile/failures.h"
#include "model/remarks.h"
#include "pass/check/widths.h"
#include "sources/flags.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/strings.h"

/* The target's libc is seldom installed, so this machine's headers are used. They adapt to the word
 * size, but then include gnu/stubs-32.h or -x32.h. Returns a folder with empty ones. */
static char *make_missing_headers(const Subject *subject, GError **error) {
  g_autofree char *folder = g_build_filename(subject->workspace->scratch, "foreign", NULL);
  for (const char *const *name = WORDS("gnu/stubs-32.h", "gnu/stubs-x32.h"); *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    if (!folder_make_parent(path, error) || !file_write(path, "", 0, error))
      return NULL;
  }
  return g_steal_pointer(&folder);
}

/* The JSON that pass/check/widths.h describes. `target` is NULL for this machine. If the unit does
 * not compile, the result is an empty object, and `errors` gets the messages. */
static json_t *describe_lines(const Subject *subject, Side side, const Unit *unit,
                              const char *target, char **errors, GError **error) {
  if (!unit)
    return json_object();
  g_autofree char *plugin = installation_find(PART_PASS, error);
  g_autofree char *headers = plugin ? make_missing_headers(subject, error) : NULL;
  if (!headers)
    return NULL;
  g_autofree char *load = g_strconcat("-fpass-plugin=", plugin, NULL);
  g_autoptr(GPtrArray) argv = compiler_command_for_widths(subject, side, unit, error);
  if (!argv)
    return NULL;
  strings_add_all(argv, WORDS("-c", "-emit-llvm", "-o", "/dev/null", load, "-idirafter",
                              "/usr/include/x86_64-linux-gnu", "-idirafter", "/usr/include",
                              "-idirafter", headers, target ? "-target" : NULL, target));
  g_autoptr(GPtrArray) environment = strings_of(WORDS(WIDTHS_VARIABLE "=1", "SOURCE_DATE_EPOCH=0"));
  g_autoptr(Process) clang = process_run(&(Launch){.argv = argv,
                                                   .folder = subject->revisions[side]->root,
                                                   .environment = environment,
                                                   .confinement = subject->compilers},
                                         error);
  if (!clang)
    return NULL;
  g_autoptr(GString) output = process_output(clang);
  if (process_exit_status(clang) == 0)
    return json_parse(output->str, output->len, error);
  if (!*errors)
    *errors = process_errors(clang);
  return json_object();
}

/* The first line of a function whose code the other side lacks, and whose types on the real target
 * (`there`) differ from those on this machine (`here`). */
static const json_t *find_suspect_line(const json_t *there, const json_t *other_side,
                                       const json_t *here) {
  g_autoptr(GHashTable) unchanged = string_set_new();
  JSON_FOR_EACH_MEMBER (place, line, (json_t *)other_side)
    string_set_add(unchanged, json_get_text(line, "code"));
  JSON_FOR_EACH_MEMBER (place, line, (json_t *)there)
    if (!g_hash_table_contains(unchanged, json_get_text(line, "code")) &&
        !g_str_equal(json_get_text(line, "types"),
                     json_get_text(json_object_get(here, place), "types")))
      return line;
  return NULL;
}

static void judge_side(Subject *subject, Side side, const char *target, const json_t *there,
                       const json_t *other_side, const json_t *here) {
  JSON_FOR_EACH_MEMBER (function, lines, (json_t *)there) {
    const json_t *counterpart = json_object_get(other_side, function);
    if (!counterpart && side == OLD)
      continue;
    const json_t *line = find_suspect_line(lines, counterpart, json_object_get(here, function));
    g_autofree char *file = line ? path_tidy(json_get_text(line, "file")) : NULL;
    if (line)
      gap_add(subject->gaps, CAUSE_OTHER_PLATFORM, file,
              "%s:%lld%s changed, and computes with a type that has another width or sign on %s, "
              "for which it is built",
              file, json_get_number(line, "line"), side == OLD ? " of the old side" : "", target);
  }
}

static bool judge_unit(Subject *subject, const Unit *const units[], const char *target,
                       GError **error) {
  g_autofree char *errors = NULL;
  g_autoptr(json_t) there = json_array();
  g_autoptr(json_t) here = json_array();
  for (Side side = OLD; side < SIDE_COUNT; side++)
    if (json_array_append_new(
            there, describe_lines(subject, side, units[side], target, &errors, error)) != 0 ||
        json_array_append_new(
            here, describe_lines(subject, side, units[side], NULL, &errors, error)) != 0)
      return false;
  g_autofree char *why = errors ? failure_first_error(errors) : NULL;
  if (why)
    gap_add(subject->gaps, CAUSE_OTHER_PLATFORM, units[NEW]->path,
            "%s is built for %s, and its types there are not known: %s", units[NEW]->path, target,
            why);
  for (Side side = SIDE_COUNT; side-- > OLD && !why;)
    judge_side(subject, side, target, json_array_get(there, side), json_array_get(there, !side),
               json_array_get(here, side));
  return true;
}

bool widths_find_gaps(Subject *subject, GError **error) {
  FOR_EACH (const Unit *, unit, subject->units[NEW]) {
    const Unit *before = units_find(subject->units[OLD], unit->path);
    const char *target = flags_foreign_target(unit->flags);
    const char *former = before ? flags_foreign_target(before->flags) : target;
    if (g_strcmp0(target, former) != 0)
      gap_add(subject->gaps, CAUSE_OTHER_PLATFORM, unit->path,
              "%s was built for %s, and now is for %s", unit->path,
              former ? former : "this machine", target ? target : "this machine");
    else if (target && (!before || !g_str_equal(before->bitcode, unit->bitcode)) &&
             !judge_unit(subject, (const Unit *[]){[OLD] = before, [NEW] = unit}, target, error))
      return false;
  }
  return true;
}
