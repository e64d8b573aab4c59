/* A change under an #if that is false leaves the bitcode as it was, yet is a change. Each branch
 * that holds a changed line is a suspect until a configuration is seen to compile it. */
#ifndef TWINCALL_CONFIGURATIONS_SUSPECTS_H
#define TWINCALL_CONFIGURATIONS_SUSPECTS_H

#include "subject/subject.h"

typedef struct {
  Side side;
  const char *path;
  unsigned line;
  const Branch *branch;
  /* The patch changed the #if around unchanged code, so the branch must also be seen not taken. */
  bool must_be_skipped;
  const char *included; /* or NULL: the line is unchanged, and includes this changed file */
} Suspect;

GArray *suspects_find(const Subject *subject);

/* Removes the suspects that the subject's configuration compiles, or skips if `must_be_skipped`. */
bool suspects_clear(const Subject *subject, GArray *suspects, GError **error);

/* Runs `clang -E -dM` on a unit. The result has an overlay_branch_macro for each branch taken in
 * the suspects' files. `configuration` may be NULL. On failure, `errors` gets clang's messages. */
char *suspects_preprocess(const Subject *subject, Side side, const Unit *unit,
                          const Configuration *configuration, const GArray *suspects, char **errors,
                          GError **error);

bool suspect_is_shown(const Subject *subject, const Suspect *suspect, const char *macros);

/* "lib/a.c:12", and the side if it is the old one. */
char *suspect_place(const Suspect *suspect);

#endif
