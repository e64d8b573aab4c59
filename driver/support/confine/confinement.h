/* What the kernel lets a child do that runs or reads unreviewed code: write in the folders that it
 * is given, read those and the system's files, and nothing else. docs/confinement.md has the exact
 * promise. A Launch names the confinement of its child; any number of children may share one. */
#ifndef TWINCALL_SUPPORT_CONFINE_CONFINEMENT_H
#define TWINCALL_SUPPORT_CONFINE_CONFINEMENT_H

#include <glib.h>
#include <stdbool.h>

typedef struct Confinement Confinement;

/* Why this kernel cannot confine a child, or NULL if it can. If it cannot, a child with a
 * Confinement gets the reduced environment and no other limit; callers decide what may run that
 * way. */
const char *confinement_obstacle(void);

/* `handed_over` holds the values of --env, and may be NULL. */
Confinement *confinement_new(char *const *handed_over);
void confinement_free(Confinement *confinement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Confinement, confinement_free)

/* A file, or a folder with all below it. One that does not exist is passed over. These hold for the
 * children that start afterwards. */
void confinement_allow_reading(Confinement *confinement, const char *path);
void confinement_allow_writing(Confinement *confinement, const char *path);

/* A tree of sources without its .git, where CI systems keep their tokens. */
void confinement_allow_tree(Confinement *confinement, const char *root);

bool confinement_may_write(const Confinement *confinement, const char *real_path);

/* "NAME=value" for each variable that its children get. */
char **confinement_environment(const Confinement *confinement);

/* Confines the calling process, between fork and exec. Returns the descriptor on which a Supervisor
 * must answer its requests, or -1 on failure. */
int confinement_enter(const Confinement *confinement);

#endif
