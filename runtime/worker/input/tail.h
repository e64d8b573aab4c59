/* What follows the arguments in the bytes of a call: its manner (such as `.times`), which public
 * constants it gets, what its callbacks call, and its variable arguments. All zeros mean a plain
 * call. input.h includes this. */
#ifndef TWINCALL_INPUT_TAIL_H
#define TWINCALL_INPUT_TAIL_H

#include "worker/plan.h"
#include "worker/supplies.h"

enum {
  TC_MOST_LINKS = 16,
  TC_MOST_EXTRAS = 16,      /* variable arguments */
  TC_MOST_PLAIN_EXTRAS = 4, /* values for the plain part of a format; see extras.c */
  TC_MOST_REPEATS = 1 << 17,
  TC_LARGEST_ARRAY = 4 * TC_LONGEST_TEXT, /* in bytes */
};

/* The byte that chooses a manner. Its low four bits give the distance between overlapping buffers,
 * the getter, or the number of rounds if the integer after it gives none. */
enum {
  TC_GIVES_BACK = 0x20,
  TC_OVERLAPS = 0x40,
  TC_THEN_FREES = 0x80,
  TC_REFILLS = 0xd0,
  TC_REPEATS = 0xf0,
  TC_MANNER_DETAIL = 0xf
};

/* The byte for `.counting` and `.alternate`. A round is one repetition of a repeated call. */
enum { TC_COUNTS_UP = 1, TC_COUNTS_DOWN = 2, TC_COUNTING_BITS = 3, TC_ALTERNATES = 4 };
enum { TC_NUMERAL_BYTES = 8 };

/* A call into the project that a callback makes on the object that it is handed. */
struct tc_inner_call {
  const struct tc_callable *callable; /* or NULL */
  int number;                         /* its second argument, if it has one */
  uint8_t occasion;                   /* which call of the callback, from 1; 0 for each */
  uint16_t field;                     /* the first of three fields: callable, number, occasion */
};

/* The types of variable arguments are not known until the code reads them. So a call brings spare
 * numbers and pointers, and each reading takes the next of its sort. */
struct tc_spare {
  const uint8_t *bytes; /* an integer, or what a pointer leads to */
  const uint8_t *real;  /* a number's value if it is read as a double */
  size_t size;
  bool is_null;   /* takes effect only if the code tests for null */
  uint16_t field; /* the first of two: integer and real, or choices and bytes */
};

struct tc_spares {
  uint16_t count_field;
  size_t count;
  size_t taken;
  struct tc_spare items[TC_MOST_PLAIN_EXTRAS + TC_MOST_EXTRAS];
};

struct tc_tail {
  uint16_t manner_field; /* like the other fields here, an index plus one, or 0 */
  size_t times;
  bool then_frees; /* afterwards, free the buffers that only the new side holds on to */
  /* A parameter's index plus one, or 0. The call is made twice, first with a zero at the start of
   * that buffer. */
  uint32_t refilled;
  const struct tc_callable *getter; /* or NULL. Called on the first argument, to get a text */
  uint32_t given_back;              /* the parameter that is passed that text */
  bool overlaps;
  int distance; /* in elements, from the first of the overlapping buffers to the second */

  uint16_t length_field;
  size_t length; /* the length to which the call's arrays are extended; or 0 */
  uint16_t counting_field;
  int counting;    /* 1 or -1: added elements and earlier rounds get their index times this */
  bool alternates; /* the call before it is made again after each round but the last */

  uint16_t descriptor_fields[TC_MOST_PARAMETERS];
  struct tc_inner_call inner_calls[TC_MOST_LINKS];

  uint16_t format_field; /* the part of a format that may hold any conversion */
  struct tc_spares numbers;
  struct tc_spares pointers;
  const struct tc_spare *sources[TC_MOST_EXTRAS]; /* the spare that each extra came from */
};

/* The choice 2n + 1 picks the nth candidate that fits the type, wrapping around. NULL if none
 * fits. */
const struct tc_descriptor *tc_descriptor_for(const struct tc_type *pointer, unsigned choice);
const struct tc_callable *tc_inner_callable_for(const struct tc_type *callback, unsigned choice);

/* The callback's parameter that can be passed to `callable` as its object; or NULL. */
const struct tc_member *tc_object_for(const struct tc_type *callback,
                                      const struct tc_callable *callable);

struct tc_decoded;

/* Appends the value for a reading to the decoded extras. */
void tc_add_extra(struct tc_decoded *decoded, const struct tc_member *reading);

/* The two parameters that share memory, if the call overlaps them. */
bool tc_find_overlap(const struct tc_decoded *decoded, uint32_t index[static 2]);

/* Whether this parameter is an array that `.length` extends past its decoded elements. */
bool tc_is_lengthened(const struct tc_decoded *decoded, uint32_t index);

/* Whether `.counting` gives this parameter the number of the round: as an integer, or for a string
 * as a numeral such as "17". */
bool tc_gets_round(const struct tc_decoded *decoded, uint32_t index);
bool tc_gets_numerals(const struct tc_decoded *decoded); /* whether any parameter does */

/* The bulk of a call: how many bytes, elements and rounds its patterns and counts expand to. */
size_t tc_bulk_of(const struct tc_decoded *decoded);

#endif
