/* Where the sources and their flags come from. */
#ifndef TWINCALL_SOURCES_SOURCES_H
#define TWINCALL_SOURCES_SOURCES_H

#include "revisions/revision.h"
#include "sources/unit.h"

typedef enum { FROM_TREE, FROM_DATABASE, FROM_COMMAND, FROM_FOUND_BUILD } SourceOrigin;

typedef struct {
  SourceOrigin origin;
  char *name;         /* of the build or the database, if we found it ourselves; else NULL */
  char *command_line; /* that builds the project, or NULL */
  bool has_failed_build;
  GPtrArray *entries[SIDE_COUNT]; /* a unit for each compilation, so a file may have several */
  GHashTable *inputs;             /* the files of the tree that the builds read */
} Sources;

Sources *sources_new(void);
void sources_free(Sources *sources);

/* Whether each side has its own flags and generated files. */
bool sources_are_built_apart(const Sources *sources);

/* Of a file's entries, the one whose flags are most like those of `model`, which may be NULL. Files
 * that are compiled alike belong to one program. */
const Unit *sources_entry_like(const Sources *sources, Side side, const char *path,
                               const Unit *model);

#endif
