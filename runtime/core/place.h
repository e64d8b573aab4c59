/* What sort of thing differs. A plain test needs to know, as it observes each in another way. */
#ifndef TWINCALL_PLACE_H
#define TWINCALL_PLACE_H

enum tc_place_kind {
  TC_PLACE_OTHER, /* how the call ends, a leak, or hidden state such as that of rand() */
  TC_PLACE_VALUE,
  TC_PLACE_ERRNO,
  TC_PLACE_STDOUT,
  TC_PLACE_STDERR,
  TC_PLACE_CALLBACK,
  TC_PLACE_FILE,
  TC_PLACE_POSITION, /* in an open file, or its flags for the end and for errors */
  TC_PLACE_INVARIANT,
  TC_PLACE_KINDS
};

#endif
