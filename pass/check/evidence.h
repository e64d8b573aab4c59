/* Ranks the evidence on a question such as "is this parameter a length?". The caller fills in each
 * source's answer, and only decide() knows which source wins. */
#ifndef TWINCALL_EVIDENCE_H
#define TWINCALL_EVIDENCE_H

#include <stdbool.h>

enum answer { SILENT, NO, YES };

/* Strongest first. */
struct evidence {
  enum answer user;    /* a mark in the source, such as TWINCALL_INVARIANT */
  enum answer callers; /* how the project's own code and tests use it */
  enum answer code;    /* the types, and what the IR does with the value */
  enum answer name;    /* see hints.h */
  bool otherwise;      /* the guess if all are silent */
};

static inline enum answer yes_if(bool condition) {
  return condition ? YES : SILENT;
}

static inline enum answer no_if(bool condition) {
  return condition ? NO : SILENT;
}

/* The strongest source that is not silent decides. */
static inline bool decide(struct evidence evidence) {
  const enum answer ranked[] = {evidence.user, evidence.callers, evidence.code, evidence.name};
  for (unsigned i = 0; i < sizeof ranked / sizeof *ranked; i++)
    if (ranked[i] != SILENT)
      return ranked[i] == YES;
  return evidence.otherwise;
}

#endif
