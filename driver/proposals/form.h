/* Inputs that a person or a language model wrote as JSON. docs/triage.md describes the form. */
#ifndef TWINCALL_PROPOSALS_FORM_H
#define TWINCALL_PROPOSALS_FORM_H

#include "support/item.h"

typedef struct {
  Item item;
  long long number; /* from 1 */
  long long line;
  char *name;
  bool is_whole_file; /* the file is one program, so the worker's line numbers are the file's */

  /* One of these three; the others are NULL. */
  char *program;
  char *input; /* for a harness, in hexadecimal */
  char *flaw;  /* why it is malformed */
} Proposal;
extern const ItemType proposal_type;

/* The proposals of a file. Fails if the file as a whole is broken. */
GPtrArray *proposals_read(const char *path, bool is_for_harness, GError **error);

/* Instructions for a --propose command: its task, and the JSON to print. */
extern const char proposals_guide[];

#endif
