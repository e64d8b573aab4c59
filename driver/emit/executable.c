#include "emit/executable.h"

#include "support/files.h"

GPtrArray *executable_units(const Subject *subject, Side side, const Invocation *launch) {
  GPtrArray *units = g_ptr_array_new();
  Unit *own = units_find(subject->units[side], launch->file);
  if (own)
    g_ptr_array_add(units, own);
  FOR_EACH (const Guest *, guest, subject->guests)
    if (!own && g_str_equal(guest->paths->pdata[0], launch->file))
      FOR_EACH (const char *, path, guest->paths)
        g_ptr_array_add(units, units_find(subject->guest_units[side], path));
  return units;
}

static void add_reader(GPtrArray *paths, const GPtrArray *units, const char *file) {
  g_autofree char *tidy = file ? path_tidy(file) : NULL;
  const Unit *unit = tidy ? units_reader_of(units, tidy) : NULL;
  if (unit && !g_ptr_array_find(paths, unit->path, NULL))
    g_ptr_array_add(paths, unit->path);
}

static bool has_body_of(const Outline *outline, const char *name) {
  return g_hash_table_contains(outline->code_words, name) &&
         !g_hash_table_contains(outline->declarations, name);
}

GPtrArray *executable_copied_paths(const Subject *subject, const Invocation *launch) {
  GPtrArray *paths = g_ptr_array_new();
  g_autoptr(GPtrArray) units = executable_units(subject, NEW, launch);
  const Detail *chosen = invocation_detail(launch, DETAIL_CASE);
  add_reader(paths, units, launch->kind == INVOKES_HARNESS ? launch->file : NULL);
  add_reader(paths, units, launch->caller);
  FOR_EACH (const Detail *, detail, launch->details)
    add_reader(paths, units, detail->caller);
  FOR_EACH (const Unit *, unit, units)
    if (chosen && has_body_of(revision_outline(subject->revisions[NEW], unit->path), chosen->name))
      add_reader(paths, units, unit->path);
  return paths;
}
