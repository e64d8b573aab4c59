#include "report/remarks.h"

#include <stdarg.h>

void gap_add(json_t *gaps, const char *name, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!json_find(gaps, "name", name))
    json_array_append_new(
        gaps, json_pack("{so so}", "name", json_text(name), "reason", json_text(reason)));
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
