/* Lines of source as a report shows them: the diff, and what ran of it. */
#ifndef TWINCALL_MODEL_LINES_H
#define TWINCALL_MODEL_LINES_H

#include "support/item.h"

typedef struct {
  Item item;
  char *file; /* NULL within a finding, which names the file once */
  long long line;
  char *text;
} SourceLine;

typedef enum { LINE_CONTEXT, LINE_REMOVED, LINE_ADDED } LineKind;

typedef struct {
  Item item;
  LineKind kind;
  long long old; /* its number on each side, or NO_NUMBER */
  long long new;
  char *text;
  Answer ran; /* unanswered if it has no code of a changed function */
} DiffLine;

typedef struct {
  Item item;
  GPtrArray *lines; /* of DiffLine */
} DiffHunk;

typedef struct {
  Item item;
  char *file;
  char *old_file; /* NULL if it is new */
  GPtrArray *hunks;
} DiffFile;

typedef struct {
  Item item;
  double seconds;
  long long lines;
} CurvePoint;

/* How many of the changed lines had run after each second of the search. */
typedef struct {
  Item item;
  long long lines; /* the changed lines that have code */
  GPtrArray *points;
} Curve;

extern const ItemType source_line_type;
extern const ItemType diff_line_type;
extern const ItemType diff_hunk_type;
extern const ItemType diff_file_type;
extern const ItemType curve_point_type;
extern const ItemType curve_type;

void source_line_add(GPtrArray *lines, const char *file, long long number, const char *text);
const char *line_kind_word(LineKind kind);

#endif
