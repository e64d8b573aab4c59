#include "command.h"

#include <stdarg.h>

ExitStatus command_failure(const GError *error) {
  g_printerr("twincall: error: %s\n", error->message);
  return STATUS_ERROR;
}

ExitStatus command_bad_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_printerr("twincall: error: %s\nTry '%s --help'.\n", message, g_get_prgname());
  return STATUS_ERROR;
}
