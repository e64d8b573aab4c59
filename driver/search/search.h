/* Runs the worker program within the budget. */
#ifndef TWINCALL_SEARCH_SEARCH_H
#define TWINCALL_SEARCH_SEARCH_H

#include "search/confirm.h"

/* Tries the stored findings, an array, and searches for more. */
Evidence *search_run(const Subject *subject, const json_t *stored, Listener listener,
                     GError **error);

/* Tries just the stored findings. */
Evidence *search_replay(const Subject *subject, const json_t *stored, Listener listener,
                        GError **error);

#endif
