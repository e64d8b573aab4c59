/* Runs a build in a copy of a revision, and records what it did; or finds that in the cache. A
 * build that fails gives a record too. NULL means that we failed, or were interrupted. */
#ifndef TWINCALL_BUILDS_ATTEMPT_H
#define TWINCALL_BUILDS_ATTEMPT_H

#include "builds/record.h"
#include "builds/systems.h"
#include "model/options.h"

/* Runs a build that twincall found. Call it only if the kernel can confine the build. */
Record *attempt_site(const Site *site, Revision *revision, const Options *options,
                     const Workspace *workspace, GError **error);

/* For --build. It is confined unless it was typed on this command line. */
Record *attempt_command(Revision *revision, const Options *options, const Workspace *workspace,
                        GError **error);

#endif
