/* Cuts a text into passages that may each serve as an input. Each is added to `found` as a
 * GBytes. */
#ifndef TWINCALL_SYNTAX_PASSAGES_H
#define TWINCALL_SYNTAX_PASSAGES_H

#include <glib.h>

/* In a manual or a specification: the blocks that are fenced, in <pre>, or indented. */
void passages_of_prose(const char *text, GPtrArray *found);

/* In a long script or data file: the fenced blocks, and the paragraphs. A blank line does not end a
 * paragraph if the next line is indented further than its first, so that a function stays whole. */
void passages_of_data(const char *text, GPtrArray *found);

#endif
