/* Asks the prover, which is the plugin in a confined process of its own. */
#ifndef TWINCALL_PROOF_PROVER_H
#define TWINCALL_PROOF_PROVER_H

#include "subject/subject.h"

/* docs/design/proof.md describes the keys. A probe is given by its index. */
typedef struct {
  Item item;
  GPtrArray *probes; /* the key of each probe, to check that they match the worker's */
  GArray *proved;
  GPtrArray *unproved; /* of Gap: the changes that are left, and why */
  GArray *unreachable;
  GPtrArray *programs;
  GPtrArray *inputs; /* for a harness, in hexadecimal */
} ProverAnswer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProverAnswer, item_free)

/* A request that the prover works on in the background, unless the cache has the answer. */
typedef struct Inquiry Inquiry;

/* Takes over the request, and adds the limit on time. */
Inquiry *inquiry_start(const Subject *subject, unsigned configurations, json_t *request);
bool inquiry_has_ended(const Inquiry *inquiry);

/* If there is no answer, or none yet, a note says why. */
ProverAnswer *inquiry_answer(const Inquiry *inquiry, GPtrArray *notes);

/* Stops the prover. */
void inquiry_free(Inquiry *inquiry);

#endif
