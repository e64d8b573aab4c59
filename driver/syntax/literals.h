/* Extracts the literals of a test, as possible inputs. Each is added to `found` as a GBytes. */
#ifndef TWINCALL_SYNTAX_LITERALS_H
#define TWINCALL_SYNTAX_LITERALS_H

#include <glib.h>

/* In C or C++: strings, joined with their neighbours and with the file's macros that stand for
 * strings; and lists of bytes in braces. `text` ends in a NUL, after `size` bytes. */
void literals_of_code(const char *text, size_t size, GPtrArray *found);

/* In a script for the shell, Python or the like: what stands in quotes. */
void literals_of_script(const char *text, GPtrArray *found);

/* In a dictionary for libFuzzer or AFL: its entries. */
void literals_of_dictionary(const char *text, GPtrArray *found);

#endif
