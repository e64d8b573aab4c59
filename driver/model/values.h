/* Where a difference lies and each side's value there, as data. A finding's `path`, `old` and `new`
 * say the same for people, and code must not parse those. */
#ifndef TWINCALL_MODEL_VALUES_H
#define TWINCALL_MODEL_VALUES_H

#include "support/item.h"

typedef enum {
  PLACE_OTHER, /* how the call ends, a leak, or hidden state such as that of rand() */
  PLACE_VALUE,
  PLACE_ERRNO,
  PLACE_STDOUT,
  PLACE_STDERR,
  PLACE_CALLBACK,
  PLACE_FILE,
  PLACE_POSITION, /* in an open file, or its flags for the end and for errors */
  PLACE_INVARIANT,
} PlaceKind;

/* The texts may be NULL. */
typedef struct {
  Item item;
  PlaceKind kind;
  char *expression; /* C that reads the value, or checks the invariant, after the call */
  char *file;
} FindingPlace;

typedef enum {
  VALUE_OTHER,
  VALUE_INTEGER,
  VALUE_BYTE, /* of memory whose type is not known */
  VALUE_FLOAT,
  VALUE_NULL,
  VALUE_POINTER,
  VALUE_UNINITIALISED,
  VALUE_EXIT,         /* the side called exit; the literal is the status */
  VALUE_MEMORY_LIMIT, /* the side exceeded --rss-limit-mb */
  VALUE_ABSENT,       /* the side has no such invariant */
} ValueKind;

/* The texts may be NULL. */
typedef struct {
  Item item;
  ValueKind kind;
  char *literal;   /* the exact value as C; for a pointer to char, its string */
  char *name;      /* the same value by name: 'a', EINVAL, READ | WRITE */
  char *bits;      /* of a float: its bytes as they lie in memory, in hexadecimal */
  char *points_at; /* a C expression that equals the pointer */
  bool is_cut;     /* the string goes on after the literal */
  char *remark;    /* what people are shown after the value and a space */
  long long mark;  /* column of the first differing byte in "VALUE REMARK"; or NO_NUMBER */
} Value;

typedef struct {
  Item item;
  Value *old;
  Value *new;
} Values;

extern const ItemType place_type;
extern const ItemType values_type;

/* Gives the number and the width in bytes of a float. Returns false for any other value. */
bool value_as_float(const Value *value, long double *number, size_t *size);

#endif
