/* One side of a check: a tree of files. The user's own is only ever read. */
#ifndef TWINCALL_REVISIONS_REVISION_H
#define TWINCALL_REVISIONS_REVISION_H

#include "syntax/outline.h"

typedef enum { OLD, NEW, SIDE_COUNT } Side;

typedef struct {
  Side side;
  char *label;          /* for people: "HEAD (3fa91c2)" */
  char *commit;         /* or NULL */
  char *root;           /* where the files are read */
  char *origin;         /* where the user has them, or would after a checkout */
  GPtrArray *files;     /* in order; like all paths here, relative to the root */
  GPtrArray *generated; /* by its build or, without one, by an earlier build in the working tree */
  GPtrArray *absent;    /* files whose contents this clone lacks, as with Git LFS */
  bool is_working_tree; /* of git */
  bool is_private;      /* the root is ours to write in */
  bool is_editable;     /* the user may change the files meanwhile */
  GHashTable *texts;    /* each file is read once */
  GHashTable *namesakes;
} Revision;

Revision *revision_new(Side side, const char *label, const char *root, const char *origin);
void revision_free(Revision *revision);

const char *side_name(Side side);

/* Adds the files below `folder`, which is relative to the root, to `files`. */
void revision_list_folder(Revision *revision, const char *folder);

/* Makes `root` the revision's root, and forgets the cached texts. It may be the same folder. */
void revision_move(Revision *revision, const char *root);

/* `path` may be absolute. */
char *revision_path(const Revision *revision, const char *path);
bool revision_has(Revision *revision, const char *path);

/* Whether it is one of `files`. */
bool revision_lists(const Revision *revision, const char *path);

/* A missing file has the digest "", and is empty. */
const char *revision_digest(Revision *revision, const char *path);
const char *revision_text(Revision *revision, const char *path);
size_t revision_size(Revision *revision, const char *path);
const Outline *revision_outline(Revision *revision, const char *path);

/* The listed and then the generated files that have the same base name as `path`. */
const GPtrArray *revision_namesakes(Revision *revision, const char *path);

/* Whether a file differs by more than comments and spacing. */
bool revisions_differ(Revision *const revisions[SIDE_COUNT], const char *path);

/* The listed files whose bytes differ, and those that only one side has. */
GPtrArray *revisions_list_differing(Revision *const revisions[SIDE_COUNT]);

#endif
