/* The project's own build, of each revision in a private copy: the old one is recorded, and the new
 * one becomes a shadow build. */
#ifndef TWINCALL_RUN_BUILD_H
#define TWINCALL_RUN_BUILD_H

#include "builds/copy.h"
#include "run/ledger.h"
#include "subject/subject.h"

typedef struct {
  Copy *copy; /* of the new revision, built */
  Ledger *ledger;
} Build;

/* Gives the subject the units of both sides, and the diff of what they read. */
Build *build_both_sides(Subject *subject, GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* The test command may compile too. This brings the subject's units and diff up to date. */
bool build_review(const Build *build, Subject *subject, GError **error);

#endif
