/* A further way to compile both sides, beside the one that the project's build gives. */
#ifndef TWINCALL_SUBJECT_CONFIGURATION_H
#define TWINCALL_SUBJECT_CONFIGURATION_H

#include "sources/unit.h"

typedef struct {
  char *name;        /* for people, and a part of its findings' ids: "-DNDEBUG" */
  const Unit *model; /* each file is compiled by its entry that is most like this; or NULL */
  GPtrArray *flags;  /* added to each unit's */
  GPtrArray *forced; /* macros whose #define and #undef lines in the tree are passed over */
} Configuration;

Configuration *configuration_new(const char *name);
void configuration_free(Configuration *configuration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Configuration, configuration_free)

/* A finding's id: the one that its worker gave, hashed with the configuration's name. It is
 * unchanged if `configuration` is NULL. */
char *configuration_finding_id(const Configuration *configuration, const char *workers_id);

#endif
