/* Finds protections that a patch removes and whose loss no generated call can show. Each result is
 * the rest of a sentence that begins with the function's name, or NULL. */
#ifndef TWINCALL_SAFEGUARDS_H
#define TWINCALL_SAFEGUARDS_H

#include "check.h"

enum { WIDEST_REACHED = 16 }; /* in bits: the widest count that a search can overflow */

/* safeguards.c: lost ordering between threads, wiping of a secret, or care for symbolic links. */
const char *find_lost_safeguard(struct symbol *new_function);

/* counters.c: a count that only grows has fewer bits than before. The caller frees the result. */
char *find_narrowed_counter(const struct check *check, const struct symbol *new_function);

/* locals.c: a local that holds a size has fewer bits, or state that was private to each call is
 * shared. The caller frees the result. */
char *find_narrowed_local(const struct symbol *new_function);
char *find_lost_reentrancy(struct symbol *new_function);

#endif
