/* What a patch can take away without any call of a search showing it. Each result is the rest of a
 * sentence that begins with the function's name, or NULL. */
#ifndef TWINCALL_SAFEGUARDS_H
#define TWINCALL_SAFEGUARDS_H

#include "check.h"

enum { WIDEST_REACHED = 16 }; /* the bits of a count that a search can fill */

/* safeguards.c: an order between threads, the wiping of a secret, or care for symbolic links. */
const char *find_lost_safeguard(struct symbol *new_function);

/* counters.c: the upper half of a count that only grows. The caller frees the result. */
char *find_narrowed_counter(const struct check *check, const struct symbol *new_function);

/* locals.c: the upper half of a size, or state that each call had to itself. Likewise. */
char *find_narrowed_local(const struct symbol *new_function);
char *find_lost_reentrancy(struct symbol *new_function);

#endif
