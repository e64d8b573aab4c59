/* The patch as text, to point at lines and to tell which of them never ran. */
#ifndef TWINCALL_REVISIONS_DIFF_H
#define TWINCALL_REVISIONS_DIFF_H

#include "model/lines.h"
#include "revisions/revision.h"

typedef struct {
  char *path;
  char *name;                      /* the path as valid UTF-8, as JSON has it */
  unsigned first_line[SIDE_COUNT]; /* on a side without lines, the line after the hunk */
  GPtrArray *lines[SIDE_COUNT];    /* removed and added */
} Hunk;

GPtrArray *hunks_new(void);

/* Adds the runs of changed lines in one file's unified diff, and returns a list of DiffHunk. */
GPtrArray *diff_read(const GString *diff, const char *path, GPtrArray *hunks);

/* Adds a file's runs of changed lines to `hunks`, except those that change only comments or
 * spacing, and its whole diff to `files`, which is the report's `diff`. */
bool diff_file(Revision *const revisions[SIDE_COUNT], const char *path, GPtrArray *hunks,
               GPtrArray *files, GError **error);

/* The report's `diff` as a unified one. */
char *diff_as_text(const GPtrArray *files);

#endif
