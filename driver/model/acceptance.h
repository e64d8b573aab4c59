/* An entry of .twincall/accepted.json. docs/triage.md describes it. */
#ifndef TWINCALL_MODEL_ACCEPTANCE_H
#define TWINCALL_MODEL_ACCEPTANCE_H

#include "model/finding.h"

typedef struct {
  Item item;
  char *name;
  char *code;
  char *input;   /* or NULL */
  char *program; /* or NULL */
} AcceptedTarget;

typedef struct {
  Item item;
  char *id;
  char *as;
  char *why;
  FindingKind kind;
  char *harness; /* or NULL */
  GPtrArray *targets;
} Acceptance;

extern const ItemType accepted_target_type;
extern const ItemType acceptance_type;

#endif
