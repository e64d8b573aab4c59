/* Writes the user's names and bytes into C source, escaped so that they cannot be taken for
 * code. */
#ifndef TWINCALL_EMIT_C_TEXT_H
#define TWINCALL_EMIT_C_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Escapes text for a // comment or an #include, so that it has no newline and does not end in a
 * line continuation. */
char *c_text_one_line(const char *text);

void c_text_append_comment(GString *code, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* String literals, on as many indented lines as it takes. */
void c_text_append_bytes(GString *code, const GString *bytes, const char *indent);

/* Appends `lines`, which may be NULL, indented by two more spaces. */
void c_text_append_block(GString *code, const char *lines);

/* Whether the code names this variable. A member of that name, as in `q->name`, does not count. */
bool c_text_uses_variable(const char *code, const char *name);

/* "TYPE name", for any type. */
char *c_text_declaration(const char *type, const char *name);

#endif
