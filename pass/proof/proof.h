/* What is proved, of patches, functions and stretches. */
#ifndef TWINCALL_PROOF_H
#define TWINCALL_PROOF_H

#include "check/check.h"
#include "lines/lines.h"
#include "segment.h"

/* patch.c: which changes are proved to behave as before. */
void prove_patch(const struct check *check, json_t *answer);
/* All the functions that name it. NULL if others may call it, too. */
GPtrArray *only_callers_of(const struct check *check, const struct symbol *function);

struct attempt {
  GHashTable *inlined;
  enum cut_style style;
  GPtrArray *suspects;       /* gets the callees whose bodies might help */
  bool has_loop_out_of_step; /* one side came to a loop, and the other did not */
};

/* lockstep.c: whether a function of the new revision does what its counterpart does, if the callees
 * that are not inlined do. */
bool runs_in_step(const struct symbol *function, struct attempt *attempt);

/* risks.c: gives up unless the old side takes every risk that the new side takes. */
void compare_risks(const GPtrArray *facts, const GArray *old, const GArray *new);

/* unreachable.c: those of the stretches that cannot run. */
GPtrArray *find_unreachable(const struct check *check, const GPtrArray *open);
/* The condition under which the stretch runs within the segment. */
term path_to_stretch(const struct segment *segment, const struct stretch *stretch);

#endif
