/* What a plain test needs for a witness that gives a call its stdin, or makes a request such as a
 * malloc or a write fail. */
#ifndef TWINCALL_EMIT_CIRCUMSTANCES_H
#define TWINCALL_EMIT_CIRCUMSTANCES_H

#include <glib.h>
#include <stdbool.h>

/* `setup` is the C before the last call of the witness. */
bool circumstances_have_failure(const char *setup);
void circumstances_append_helpers(const char *setup, bool is_cxx, GString *code);
void circumstances_add_arguments(const char *setup, GPtrArray *arguments); /* for the compiler */

#endif
