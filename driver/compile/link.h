/* Has the plugin join the bitcode of both sides, and links the worker. */
#ifndef TWINCALL_COMPILE_LINK_H
#define TWINCALL_COMPILE_LINK_H

#include "subject/subject.h"

/* Sets the subject's analysis, and its worker if there is anything to run. */
bool link_worker(Subject *subject, GError **error);

/* Has the plugin answer a request for proofs about the same code, or finds the answer in the cache.
 * Takes over the request. */
json_t *link_ask_prover(const Subject *subject, json_t *request, GError **error);

#endif
