/* One thing on which the two sides disagree: as text for people, and as data for programs. */
#ifndef TWINCALL_DIFFERENCE_H
#define TWINCALL_DIFFERENCE_H

#include "abi.h"
#include "core/place.h"
#include "path.h"

enum tc_fact_kind {
  TC_FACT_OTHER,
  TC_FACT_INTEGER,
  TC_FACT_BYTE, /* of memory whose type is not known */
  TC_FACT_FLOAT,
  TC_FACT_NULL,
  TC_FACT_POINTER,
  TC_FACT_UNSET,        /* the side left it uninitialised */
  TC_FACT_EXIT,         /* the side called exit; the literal is the status */
  TC_FACT_MEMORY_LIMIT, /* the side passed it */
  TC_FACT_ABSENT,       /* the side has no such invariant */
  TC_FACT_KINDS
};

/* What one side left at the place. Each text is NULL or lasts as long as the walk's differences. */
struct tc_fact {
  enum tc_fact_kind kind;
  const char *literal;   /* the exact value as C; for a pointer to char, its string */
  const char *name;      /* the same value by name: 'a', EINVAL, READ | WRITE */
  const char *bits;      /* of a float: its bytes as they lie in memory, in hexadecimal */
  const char *points_at; /* a C expression that equals the pointer */
  bool is_cut;           /* the string goes on after the literal */

  const char *remark; /* what people are shown after the value and a space */
  size_t mark;        /* the column of the first differing byte in those two; or 0 */
};

struct tc_difference {
  enum tc_kind kind;
  uint64_t identity;
  bool is_private;
  uint32_t way; /* as in struct tc_spot */
  bool is_link; /* two pointers lead to different places */
  const char *path;
  const char *value[TC_SIDES];
  /* Either tells where each side did it. */
  uintptr_t address[TC_SIDES];
  uint32_t site[TC_SIDES];

  /* The texts below may be NULL. */
  enum tc_place_kind place;
  const char *expression;  /* C that reads a value, or checks an invariant, after the call */
  const char *file;        /* the name of a file */
  const char *walked_path; /* how the comparison got there, if `path` is a shorter way */
  struct tc_fact fact[TC_SIDES];
};

#endif
