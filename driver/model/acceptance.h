/* An entry of .twincall/accepted.json. docs/triage.md describes it. */
#ifndef TWINCALL_MODEL_ACCEPTANCE_H
#define TWINCALL_MODEL_ACCEPTANCE_H

#include "model/finding.h"

/* A sighting that was shown. */
typedef struct {
  Item item;
  char *name;
  char *code;
  char *input;   /* or NULL */
  char *program; /* or NULL */
  char *key;     /* if NULL, the acceptance's id */
  char *way;     /* only from `twincall run`, which has no input to show it again; or NULL */
  FindingKind kind;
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

const char *accepted_key(const Acceptance *acceptance, const AcceptedTarget *target);
FindingKind accepted_kind(const Acceptance *acceptance, const AcceptedTarget *target);

#endif
