#include "compile/failures.h"

#include "sources/includes.h"
#include "subject/select.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "syntax/kinds.h"

#include <string.h>

Cause failure_cause(const char *errors) {
  static const char foreign_header[] =
      "(^|['/])(win(dows|sock2?|crypt|base)|ws2tcpip|io|conio|direct|process|dos|tchar|crtdbg|os2|"
      "arm_\\w+|arm64\\w*|altivec|msa|ls?a?sxintrin|riscv_\\w+|wasm_\\w+|emscripten|"
      "TargetConditionals|"
      "sys/(event|devpoll|sysctl)|port|(mach|mach-o|libkern|CoreFoundation|avr|machine)/\\w+)"
      "\\.h(' file not found|:\\d+:\\d+: error)";
  return g_regex_match_simple(foreign_header, errors, G_REGEX_RAW | G_REGEX_CASELESS, 0)
             ? CAUSE_OTHER_PLATFORM
             : CAUSE_DOES_NOT_BUILD;
}

static char *advice_on_absent_files(const Revision *revision, const Unit *unit) {
  FOR_EACH (const char *, path, revision->absent)
    if (strstr(unit->errors, path_name(path)))
      return g_strdup_printf(
          "\n%s is not in this clone. If Git LFS keeps it, run: git lfs fetch --all", path);
  return NULL;
}

/* What else may explain the messages, on lines of its own; or "". */
static char *advice_on(const Subject *subject, Side side, const Unit *unit) {
  char *advice = advice_on_absent_files(subject->revisions[side], unit);
  if (advice)
    return advice;
  const Note *build = notes_find_kind(subject->notes, NOTE_BUILD);
  const Gap *broken = gaps_find_cause(subject->gaps, CAUSE_DOES_NOT_BUILD);
  if (subject->sources->has_failed_build && (build || broken))
    return g_strdup_printf("\nBefore that, %s", build ? build->text : broken->reason);
  const Unit *other = units_find(subject->units[!side], unit->path);
  return g_strdup(other && other->errors && subject->sources->origin == FROM_TREE
                      ? "\nNeither does the other side. If it needs flags, give them after --, or "
                        "use -p or --build."
                      : "");
}

static bool fail_with_errors(const Subject *subject, Side side, const Unit *unit, GError **error) {
  if (options_are_single(subject->options))
    return FAIL(
        error,
        "%s does not compile:\n%s\nIf it needs flags, give them after --, or use -p or --build.",
        unit->path, unit->errors);
  g_autofree char *advice = advice_on(subject, side, unit);
  return FAIL(error, "the %s side, %s, does not compile: %s\n%s%s", side_name(side),
              subject->revisions[side]->label, unit->path, unit->errors, advice);
}

/* A source that compiles on one side only is an error in the patch, or in the old revision. One
 * that compiles on neither needs something that is not installed, and the rest can be checked. */
static bool is_indispensable(const Subject *subject, Side side, const Unit *unit) {
  if (subject->configuration)
    return false;
  if (subject->options->files || defines_named_target(subject, side, unit->path))
    return true;
  if (is_auxiliary(unit->path) || options_are_single(subject->options) ||
      (unit->is_guessed && subject->sources->origin != FROM_TREE) ||
      failure_cause(unit->errors) == CAUSE_OTHER_PLATFORM)
    return false;
  const Unit *other = units_find(subject->units[!side], unit->path);
  return other ? other->bitcode != NULL
               : side == NEW && is_source(unit->path) && !strstr(unit->errors, "file not found");
}

bool refuse_needed_failures(const Subject *subject, GError **error) {
  for (Side side = SIDE_COUNT; side-- > OLD;)
    FOR_EACH (const Unit *, unit, subject->units[side])
      if (unit->errors && is_indispensable(subject, side, unit))
        return fail_with_errors(subject, side, unit, error);
  return true;
}

char *failure_first_error(const char *errors) {
  g_auto(GStrv) lines = g_strsplit(errors, "\n", -1);
  for (char **line = lines; *line; line++)
    if (strstr(*line, "error: "))
      return g_strdup(*line);
  return g_strdup(errors);
}

static bool is_sole_reader_of_change(const Subject *subject, Side side, const Unit *unit) {
  g_autoptr(GHashTable) reached = includes_reached(subject->revisions[side], unit);
  FOR_EACH (const char *, path, subject->changed_files)
    if (g_hash_table_contains(reached, path) && !units_reader_of(subject->units[side], path))
      return true;
  return false;
}

static void remark_on(Subject *subject, Side side, const Unit *unit) {
  g_autofree char *why = failure_first_error(unit->errors);
  g_autofree char *advice = advice_on_absent_files(subject->revisions[side], unit);
  Cause cause = failure_cause(unit->errors);
  const Unit *other = units_find(subject->units[!side], unit->path);
  /* An unchanged test, or a file that the project's build leaves out, is no part of the product. */
  bool is_irrelevant =
      (is_auxiliary(unit->path) || (unit->is_guessed && subject->sources->origin != FROM_TREE)) &&
      !strings_contain_sorted(subject->changed_files, unit->path) &&
      !is_sole_reader_of_change(subject, side, unit);
  if (options_are_single(subject->options))
    gap_add(subject->gaps, cause, unit->path, "%s does not compile: %s", unit->path, why);
  else if (!is_irrelevant && (includes_reach_change(subject->revisions, side, unit) ||
                              (other && (other->bitcode || !units_have_same_flags(unit, other)))))
    gap_add(subject->gaps, cause, unit->path, "%s holds or includes a change, but %s: %s%s",
            unit->path,
            cause == CAUSE_OTHER_PLATFORM ? "is for another platform"
            : side == OLD                 ? "does not compile on the old side"
                                          : "does not compile on the new side",
            why, advice ? advice : "");
  else
    note_add(subject->notes, NOTE_SKIPPED, "%s was left out, since it does not compile: %s",
             unit->path, why);
}

static bool has_bitcode(const GPtrArray *units) {
  FOR_EACH (const Unit *, unit, units)
    if (unit->bitcode)
      return true;
  return false;
}

bool leave_out_failures(Subject *subject, GError **error) {
  const GPtrArray *units = subject->units[NEW];
  bool knows_why =
      subject->configuration || subject->sources->has_failed_build || subject->sources->name;
  if (units->len > 0 && !has_bitcode(units)) {
    const Unit *first = units->pdata[0];
    if (options_are_single(subject->options) ||
        (!knows_why && failure_cause(first->errors) != CAUSE_OTHER_PLATFORM))
      return fail_with_errors(subject, NEW, first, error);
  }
  for (Side side = SIDE_COUNT; side-- > OLD;) {
    for (guint i = 0; i < subject->units[side]->len;) {
      const Unit *unit = subject->units[side]->pdata[i];
      if (unit->bitcode) {
        i++;
        continue;
      }
      remark_on(subject, side, unit);
      g_ptr_array_remove(subject->units[!side], units_find(subject->units[!side], unit->path));
      g_ptr_array_remove_index(subject->units[side], i);
    }
  }
  return true;
}
