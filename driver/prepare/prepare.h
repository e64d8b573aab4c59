/* The steps from two revisions to workers that are ready to search, in order. */
#ifndef TWINCALL_PREPARE_PREPARE_H
#define TWINCALL_PREPARE_PREPARE_H

#include "subject/subject.h"

/* Opens a subject, and builds it and those of its further configurations. */
Subject *subject_build(const Options *options, const Workspace *workspace, GError **error);

/* Two revisions in the project's own configuration only. That is enough to run a witness, but not
 * for a verdict. */
Subject *subject_build_first(const Options *options, const Workspace *workspace, GError **error);

#endif
