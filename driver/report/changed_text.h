/* The text of both revisions by line, and which of those lines the patch touched. */
#ifndef TWINCALL_REPORT_CHANGED_TEXT_H
#define TWINCALL_REPORT_CHANGED_TEXT_H

#include "subject/subject.h"

typedef struct ChangedText ChangedText;

ChangedText *changed_text_new(const Subject *subject);
void changed_text_free(ChangedText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChangedText, changed_text_free)

/* "" if there is no such line. */
const char *changed_text_line(ChangedText *text, Side side, const char *file, long long line);

/* The lines of the patch that a probe stands for, as long long. */
GArray *changed_text_of_probe(ChangedText *text, const Probe *probe, const char *file);

#endif
