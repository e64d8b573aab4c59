/* The words with which every form of a report introduces a finding's further variants. */
#ifndef TWINCALL_FORMATS_VARIANTS_H
#define TWINCALL_FORMATS_VARIANTS_H

#include "model/finding.h"

/* 0 for a finding that an earlier release stored. */
guint variants_count(const Finding *finding);

/* The number, from 1, of an earlier variant that has the same witness as this one; or 0. */
guint variant_with_same_witness(const Finding *finding, guint index);

/* "Variant 2 [state]: parse leaves other state, by the calls of variant 1". */
char *variant_title(const Finding *finding, guint index, bool is_single);

/* Whether a target of `also` is shown as a variant anyway. */
bool variants_show(const Finding *finding, const Sighting *other);

/* "The old side is undefined on this input: ...", or NULL. */
char *variant_remark(const Sighting *sighting);

#endif
