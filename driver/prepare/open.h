/* The first step of every command that builds: from options to a subject. */
#ifndef TWINCALL_PREPARE_OPEN_H
#define TWINCALL_PREPARE_OPEN_H

#include "subject/subject.h"

/* Opens both revisions, and finds the files that changed. */
Subject *subject_open(const Options *options, const Workspace *workspace, GError **error);

#endif
