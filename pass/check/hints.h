/* What a name suggests about the thing that bears it. hints.c has the words for each hint, and
 * evidence.h says how much a hint counts. */
#ifndef TWINCALL_HINTS_H
#define TWINCALL_HINTS_H

#include <stdbool.h>

enum hint {
  HINT_NONE,

  /* Of a parameter or field that is a number. */
  HINT_LENGTH,
  HINT_LENGTH_SUFFIX, /* follows a short pointer name in the name of its length: "len" in slen */
  HINT_REMAINDER,     /* what is left of a buffer, as in avail_in */
  HINT_POSITION,
  HINT_ELEMENT_COUNT,
  HINT_ELEMENT_SIZE,
  HINT_SIZE,    /* of an element or of a whole buffer */
  HINT_ELEMENT, /* makes a size that of one element, as in item_size */
  HINT_DIMENSION,
  HINT_CHANNELS,
  HINT_AXIS, /* a dimension if a number of channels is beside it */

  /* Of a parameter or field that is a pointer. */
  HINT_END,
  HINT_SHORT_END, /* an end only after a HINT_SHORT_START, as in (b, e) */
  HINT_SHORT_START,
  HINT_ARRAY,
  HINT_ONE_ITEM,
  HINT_RAW_MEMORY, /* for a constructor to build its object in */
  HINT_CONTEXT,    /* handed on to the callbacks beside it */
  HINT_FORMAT,
  HINT_BACK_LINK,

  /* Of a function of the project. */
  HINT_CONSTRUCTOR,
  HINT_INITIALISER,
  HINT_INITIALISER_OR_SETTER, /* setup_timeout may only set an option */
  HINT_NOT_INITIALISER,
  HINT_RESETS,
  HINT_DESTRUCTOR,
  HINT_FREES_BLOCK,
  HINT_ADDS_REFERENCE,
  HINT_NOT_ADDING_REFERENCE,
  HINT_TAKES_OUT,
  HINT_MAKES_CURSOR,
  HINT_INTERNAL,
  HINT_INTERRUPTS, /* like pause or stop, so a callback may call it on its object */

  /* Of a function or variable that the project does not define. */
  HINT_LIBC_SORTS,
  HINT_LIBC_FREES,
  HINT_LIBC_PRINTS_LIST, /* its last two arguments are a format and a va_list */
  HINT_LIBC_READS_STRING,
  HINT_LIBC_TAKES_PATH,
  HINT_LIBC_MAKES_DESCRIPTOR,
  HINT_LIBC_READS_DESCRIPTOR,

  /* Of a callback: the names of its parameter, typedef and function, joined by spaces. */
  HINT_CALLBACK_ALLOCATES,
  HINT_CALLBACK_RESIZES,
  HINT_CALLBACK_FREES,
  HINT_CALLBACK_DISPOSES,
  HINT_CALLBACK_LOOKS_UP,
  HINT_CALLBACK_HASHES,
  HINT_CALLBACK_NOT_HASHING,
  HINT_CALLBACK_COMPARES,
  HINT_CALLBACK_TESTS_ORDER,
  HINT_CALLBACK_TESTS_EQUALITY,
  HINT_CALLBACK_VISITS,
  HINT_CALLBACK_READS,
  HINT_CALLBACK_WRITES,
  HINT_CALLBACK_WRITES_TEXT,
  HINT_CALLBACK_EMITS,
  HINT_CALLBACK_TAKES_RECORDS, /* one token or packet a call, so chunk boundaries matter */
  HINT_CALLBACK_TAKES_LINES,

  /* Of a callback's own parameter. */
  HINT_ARGUMENT_BUFFER,
  HINT_ARGUMENT_OFFSET,
  HINT_ARGUMENT_COUNT,
  HINT_ARGUMENT_CONTEXT,
  HINT_ARGUMENT_ALLOCATOR_CONTEXT,
  HINT_ARGUMENT_NOT_NEW_SIZE, /* an allocator's alignment, old size or line number */

  /* Of a type, as the source spells it. */
  HINT_SIZE_TYPE,
  HINT_OFFSET_TYPE,

  HINT_COUNT
};

bool name_suggests(const char *name, enum hint hint);
unsigned count_shared_words(const char *one, const char *other); /* of 4 letters or more */

#endif
