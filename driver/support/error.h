/* Failures travel as GError; only their message matters. */
#ifndef TWINCALL_SUPPORT_ERROR_H
#define TWINCALL_SUPPORT_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Sets the error and is false, so that a helper can `return FAIL(error, ...)`. */
#define FAIL(error, ...)                                                                           \
  (g_set_error((error), g_quark_from_static_string("twincall"), 0, __VA_ARGS__), false)

#endif
