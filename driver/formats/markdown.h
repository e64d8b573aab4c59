#ifndef TWINCALL_FORMATS_MARKDOWN_H
#define TWINCALL_FORMATS_MARKDOWN_H

#include "model/report.h"

/* The witness and the two values of a finding, from a readable_copy. */
void markdown_evidence(GString *out, const Report *report, const Sighting *sighting);

/* The finding's variants, except the first. */
void markdown_variants(GString *out, const Report *report, const Finding *finding);

#endif
