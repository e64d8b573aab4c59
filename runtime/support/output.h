/* Writes to stderr and to the log. No descriptor stays open: the program may count or close them.
 */
#ifndef TWINCALL_OUTPUT_H
#define TWINCALL_OUTPUT_H

#include "text.h"

enum tc_style { TC_PLAIN_TEXT, TC_BOLD, TC_RED, TC_GREEN, TC_YELLOW };
const char *tc_style(enum tc_style style); /* "" unless stderr is a terminal that wants colour */
void tc_say(const struct tc_text *text);
int tc_log(const struct tc_text *line); /* 0, or the errno of the failure */

/* Prints the message and ends the process at once, with the status TC_BAD_USAGE. */
enum { TC_BAD_USAGE = 2 };
_Noreturn void tc_die(const char *message);

#endif
