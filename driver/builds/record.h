/* What a build of one revision gave: how it compiles each source, and the files that it generated.
 * It holds for any revision that has the same names of files and the same `inputs`, so both sides
 * and later checks mostly share one. */
#ifndef TWINCALL_BUILDS_RECORD_H
#define TWINCALL_BUILDS_RECORD_H

#include "revisions/revision.h"
#include "store/workspace.h"

typedef struct {
  GPtrArray *units;
  GHashTable *inputs; /* from each file of the revision that the build read to its digest */
  GHashTable *files;  /* from a path to the text that it wrote there */
  GHashTable *links;  /* from a path to the link's target, or to "" if it removed the file */
  char *failure;      /* how it failed, with its last lines; or NULL */
} Record;

Record *record_new(void);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Whether it compiles any source of the tree. */
bool record_has_sources(const Record *record);

/* `recipe` stands for all that the build depends on besides its inputs. */
Record *record_look_up(const char *cache, const char *recipe, Revision *revision);
bool record_keep(const Record *record, const char *cache, const char *recipe, GError **error);

/* Gives the revision the generated files, in a private copy, and adds the units that it has.
 * `project` is where the user has the new revision. */
bool record_apply(const Record *record, Revision *revision, const char *project,
                  const Workspace *workspace, GPtrArray *units, GError **error);

#endif
