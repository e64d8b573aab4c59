#include "model/remarks.h"

#include <stdarg.h>

const char *cause_name(Cause cause) {
  static const char *const names[] = {[CAUSE_UNREACHED] = "unreached",
                                      [CAUSE_OTHER_PLATFORM] = "other-platform",
                                      [CAUSE_DOES_NOT_BUILD] = "does-not-build",
                                      [CAUSE_CANNOT_CALL] = "cannot-call",
                                      [CAUSE_OUTSIDE_EFFECT] = "outside-effect",
                                      [CAUSE_OLD_FAULTS] = "old-faults",
                                      [CAUSE_FLAKY] = "flaky",
                                      [CAUSE_INTERRUPTED] = "interrupted"};
  return names[cause];
}

void gap_add(json_t *gaps, Cause cause, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!json_find(gaps, "name", name))
    json_array_append_new(gaps, json_pack("{so ss so}", "name", json_text(name), "cause",
                                          cause_name(cause), "reason", json_text(reason)));
}

json_t *note_add(json_t *notes, const char *kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  json_t *note = json_pack("{ss so}", "kind", kind, "text", json_text(text));
  json_array_append_new(notes, note);
  return note;
}

void note_about(json_t *notes, const char *kind, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  json_object_set_new(note_add(notes, kind, "%s", text), "name", json_text(name));
}
