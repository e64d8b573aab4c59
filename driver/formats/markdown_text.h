/* Appends text to GitHub's Markdown so that it stays text: it starts no markup, link, mention or
 * emoji. Long text is cut. */
#ifndef TWINCALL_FORMATS_MARKDOWN_TEXT_H
#define TWINCALL_FORMATS_MARKDOWN_TEXT_H

#include <glib.h>

/* A code span. */
void markdown_code(GString *out, const char *text);

/* A sentence on one line, in which all but the plain words become code spans. */
void markdown_prose(GString *out, const char *text);

/* A fenced block and an empty line, or nothing for an empty text. */
void markdown_block(GString *out, const char *language, const char *text);

#endif
