#ifndef TWINCALL_FORMATS_MARKDOWN_H
#define TWINCALL_FORMATS_MARKDOWN_H

#include "support/json.h"

/* The witness and the two values of a finding, from a readable_copy. */
void markdown_evidence(GString *out, const json_t *report, const json_t *finding);

#endif
