/* The parts of a text that may be inputs by themselves. Each function adds a GBytes to `found` for
 * each. */
#ifndef TWINCALL_SYNTAX_PASSAGES_H
#define TWINCALL_SYNTAX_PASSAGES_H

#include <glib.h>

/* In a manual or a specification: the blocks that are fenced, in <pre>, or indented. */
void passages_of_prose(const char *text, GPtrArray *found);

/* In a long script or data file: the same fenced blocks, and its paragraphs. An empty line before
 * an indented one ends none, so that a function stays whole. */
void passages_of_data(const char *text, GPtrArray *found);

#endif
