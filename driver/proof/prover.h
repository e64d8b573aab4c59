/* Asks the prover, which is the plugin in a confined process of its own. */
#ifndef TWINCALL_PROOF_PROVER_H
#define TWINCALL_PROOF_PROVER_H

#include "subject/subject.h"

/* docs/design/proof.md describes the keys. A probe is given by its index. */
typedef struct {
  Item item;
  GPtrArray *probes; /* their keys, as the prover has them */
  GArray *proved;
  GPtrArray *unproved; /* of Gap: the changes that are left, and why */
  GArray *unreachable;
  GPtrArray *programs;
  GPtrArray *inputs; /* for a harness, in hexadecimal */
} ProverAnswer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProverAnswer, item_free)

/* Takes over the request, and adds the limit on time. If there is no answer, a note says why. */
ProverAnswer *prover_ask(const Subject *subject, unsigned configurations, json_t *request,
                         GPtrArray *notes);

#endif
