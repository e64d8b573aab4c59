/* .twincall/options: a project's default options, one on each line. The old revision's copy counts,
 * so that a patch cannot choose how it is checked. */
#ifndef TWINCALL_REVISIONS_DEFAULTS_H
#define TWINCALL_REVISIONS_DEFAULTS_H

#include "model/options.h"
#include "model/remarks.h"
#include "revisions/revision.h"

/* Replaces the options with ones that have the defaults too. What was typed wins. */
bool defaults_apply(Options **options, GError **error);

/* The same, given the text of the options file. Its paths are relative to `root`. */
Options *defaults_merge(const Options *typed, const char *text, const char *root, GError **error);

/* Adds a waiver for each line that the patch adds to the file or takes from it. */
void defaults_find_waivers(Revision *const revisions[SIDE_COUNT], GPtrArray *waivers);

#endif
