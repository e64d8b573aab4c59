/* Turns a parsed program into the bytes that mean the same calls in this build. */
#ifndef TWINCALL_ENCODE_H
#define TWINCALL_ENCODE_H

#include "syntax.h"
#include "worker/calls/calls.h"

/* A wish is the object that the program names for a link, such as `$0`. Which byte picks that
 * object is known only once the earlier calls have run. */
struct tc_wish {
  bool is_stated;
  int call;           /* the call that made it; TC_NONE for `new` or `none` */
  const char *origin; /* as in `$0.queue`, perhaps with a rank after it; NULL for any */
};

struct tc_encoding {
  struct tc_sequence input;
  size_t call_count;
  struct tc_wish wishes[TC_MOST_CALLS][TC_MOST_LINKS];
};

/* If a call does not fit the code, returns false and says why; the calls before it are encoded. */
bool tc_encode_program(const struct tc_node *program, struct tc_encoding *encoding,
                       struct tc_text *why);

/* Just before a call runs: sets the bytes that pick its objects. False if a wish cannot be met. */
bool tc_grant_wishes(struct tc_encoding *encoding, size_t call, struct tc_decoded *decoded,
                     struct tc_stock *stock, struct tc_text *why);

#endif
