/* A compiler's command line, read as gcc and clang read it. */
#ifndef TWINCALL_SOURCES_COMMAND_H
#define TWINCALL_SOURCES_COMMAND_H

#include <glib.h>
#include <stdbool.h>

/* An option in its usual spelling, with its value if it takes one; or any other word. */
typedef struct {
  char *name;
  char *value;
} Flag;

/* Replaces each @FILE by its words, at any depth. With `root`, only files below it are read. One
 * that cannot be read stays, for the compiler to complain of. */
GPtrArray *command_expand(const GPtrArray *words, const char *folder, const char *root);

/* The Flags of the words from `first` on. `-Wp,-DX`, `-Xpreprocessor -DX` and `--define-macro=X`
 * all become -D with the value X. */
GPtrArray *command_flags(const GPtrArray *words, guint first);

/* The value of the last flag of that name, or NULL. */
const char *flags_value_of(const GPtrArray *flags, const char *name);
bool flags_have_any(const GPtrArray *flags, const char *const *names);

/* Where the compiler's name stands. It may follow that of a launcher, such as ccache. */
guint command_position_of_compiler(const GPtrArray *command);

#endif
