#include "compile/refused.h"

#include "compile/compiler.h"
#include "model/remarks.h"
#include "sources/flags.h"
#include "support/installation.h"
#include "support/strings.h"

#include <string.h>

/* The flags that clang might refuse: those that take no value, except warnings. */
static GPtrArray *list_unknown(GPtrArray *const units[], bool of_cxx) {
  g_autoptr(GHashTable) unknown = string_set_new();
  for (Side side = OLD; side < SIDE_COUNT; side++) {
    FOR_EACH (const Unit *, unit, units[side]) {
      for (guint i = 0; i < unit->flags->len && unit_is_cxx(unit) == of_cxx; i++) {
        const char *flag = unit->flags->pdata[i];
        if (flag_has_value(flag))
          i++;
        else if (flag[0] == '-' && flag[1] != 'W' && flag_fits_language(flag, of_cxx))
          string_set_add(unknown, flag);
      }
    }
  }
  return string_set_sorted(unknown);
}

/* Finds the flags that clang refuses, by bisecting the list. */
static bool find_refused(const Subject *subject, const char *language, char **flags, guint count,
                         GPtrArray *refused, GError **error) {
  g_autofree char *clang = count > 0 ? installation_find_compiler("clang", error) : NULL;
  if (!clang)
    return count == 0;
  g_autoptr(GPtrArray) argv =
      strings_of(WORDS(clang, "-fsyntax-only", "-w", "-x", language, "/dev/null"));
  for (guint i = 0; i < count; i++)
    strings_add(argv, flags[i]);
  g_autoptr(Process) trial = process_run(&(Launch){.argv = argv,
                                                   .folder = subject->compiler_folder,
                                                   .confinement = subject->compilers},
                                         error);
  if (!trial || process_exit_status(trial) == 0)
    return trial != NULL;
  if (count == 1)
    strings_add(refused, flags[0]);
  return count == 1 || (find_refused(subject, language, flags, count / 2, refused, error) &&
                        find_refused(subject, language, flags + (count / 2), count - (count / 2),
                                     refused, error));
}

GPtrArray *drop_refused_flags(const Subject *subject, GPtrArray *const units[SIDE_COUNT],
                              GError **error) {
  g_autoptr(GPtrArray) refused = strings_new();
  for (int of_cxx = 0; of_cxx <= 1; of_cxx++) {
    g_autoptr(GPtrArray) unknown = list_unknown(units, of_cxx);
    if (!find_refused(subject, of_cxx ? "c++" : "c", (char **)unknown->pdata, unknown->len, refused,
                      error))
      return NULL;
  }
  for (Side side = OLD; side < SIDE_COUNT; side++)
    FOR_EACH (const Unit *, unit, units[side])
      for (guint i = unit->flags->len; i-- > 0;)
        if (strings_contain(refused, unit->flags->pdata[i]))
          g_ptr_array_remove_index(unit->flags, i);
  strings_sort_unique(refused);
  return g_steal_pointer(&refused);
}

void note_refused_flags(Subject *subject, const GPtrArray *refused) {
  g_autofree char *list = strings_join(refused, " ");
  if (refused->len > 0)
    note_add(subject->notes, NOTE_SKIPPED, "clang lacks these flags, so neither side had them: %s",
             list);
}
