/* A Reach is the source text that some functions depend on: their own, and that of every function,
 * variable, type and macro that they name, at any depth. In doubt it holds too much. */
#ifndef TWINCALL_SOURCES_REACH_H
#define TWINCALL_SOURCES_REACH_H

#include "revisions/revision.h"

/* The definitions of one side, by name. */
typedef struct Index Index;

/* Reads nothing until it is used. `units` and `harness` must be compiled by then. */
Index *index_new(Revision *revision, const GPtrArray *units, const GPtrArray *harness);
void index_free(Index *index);

typedef struct Reach Reach;

Reach *reach_new(Index *index);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

/* Adds a definition and all that it depends on. If none has this name, as when a macro generates
 * it, all of `file` is added instead. `file` may be NULL. */
void reach_add(Reach *reach, const char *name, const char *file);

bool reach_has_line(const Reach *reach, const char *path, unsigned line);
char *reach_digest(const Reach *reach);

#endif
