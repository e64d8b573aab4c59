/* Results go to stdout and progress to stderr. Whatever the user's program put into a string is
 * printed as text: control characters and stray bytes are escaped. */
#ifndef TWINCALL_SUPPORT_TERMINAL_H
#define TWINCALL_SUPPORT_TERMINAL_H

#include <glib.h>

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_RED, STYLE_GREEN, STYLE_YELLOW } Style;

void terminal_print(Style style, const char *format, ...) G_GNUC_PRINTF(2, 3);
void terminal_print_indented(Style style, const char *indent, const char *lines);

/* For when stdout belongs to a report for scripts. */
void terminal_move_results_to_stderr(void);

char *terminal_escape(const char *bytes);

/* On a terminal, both overwrite one status line. Elsewhere each step prints a line, and updates
 * print one only every few seconds. */
void progress_step(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_update(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_continue(void); /* an update with the time that the latest step has taken */
void progress_clear(void);

/* "" or "s". */
const char *plural(long long count);

#endif
