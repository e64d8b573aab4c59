/* Makes clang read an edited copy of a file under the file's own name. */
#ifndef TWINCALL_SUBJECT_OVERLAY_H
#define TWINCALL_SUBJECT_OVERLAY_H

#include "subject/subject.h"

/* Adds the flags for one file. The copy lacks the #define and #undef lines of the `forced` macros.
 * With `marks_branches`, each branch that the preprocessor takes defines its overlay_branch_macro.
 */
bool overlay_file(const Subject *subject, Side side, const char *path, const GPtrArray *forced,
                  bool marks_branches, GPtrArray *flags, GError **error);

/* The same, without marking branches, for each file of these units that defines or undefines a
 * `forced` macro. */
bool overlay_forced_macros(const Subject *subject, Side side, const GPtrArray *units,
                           const GPtrArray *forced, GPtrArray *flags, GError **error);

/* A NULL branch stands for the whole file. */
char *overlay_branch_macro(const char *path, const Branch *branch);

#endif
