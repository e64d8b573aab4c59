/* `--fixes FILE`: an input that must fault the old side and run clean on the new. */
#ifndef TWINCALL_SEARCH_FIXES_H
#define TWINCALL_SEARCH_FIXES_H

#include "search/confirm.h"

/* Runs each --fixes input, and hands any difference to `confirmer`, which is NULL without a
 * worker. */
bool fixes_try(const Subject *subject, Evidence *evidence, Confirmer *confirmer, GError **error);

#endif
