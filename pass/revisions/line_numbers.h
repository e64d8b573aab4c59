/* What line_numbers.c asks of line_evidence.c. */
#ifndef TWINCALL_LINE_NUMBERS_H
#define TWINCALL_LINE_NUMBERS_H

#include <glib.h>
#include <stdbool.h>

/* Where an instruction or a variable stands, by its debug information. */
struct source_place {
  const char *folder;
  const char *file;
  unsigned line;
  unsigned column;          /* from 1, or 0 */
  const char *callee;       /* "" unless it is a direct call */
  bool is_beside_file_name; /* it also has a string with its file's name, as from __FILE__ */
};

struct sources {
  const char *root;  /* if not NULL, it stands for each place's folder */
  GHashTable *files; /* from the path of each that was read to a vector of its lines */
};

/* `number` is at least the place's line. False if the file cannot be read. */
bool is_line_number(const struct sources *sources, const struct source_place *place,
                    unsigned number);

/* The first run of digits with a value in that range, or NULL. */
const char *find_number_in(const char *text, unsigned first, unsigned last);

#endif
