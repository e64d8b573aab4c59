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
  /* The patch put old code under this condition, so what it changes shows when that is false. */
  bool must_be_skipped;
  const char *included; /* or NULL: the line is unchanged, and includes this changed file */
} Suspect;

GArray *suspects_find(const Subject *subject);

/* Removes those that the subject's configuration shows. */
bool suspects_clear(const Subject *subject, GArray *suspects, GError **error);

/* The macros at the end of a unit, as #define lines, with the marks of these suspects' files.
 * `configuration` may be NULL. If the preprocessor fails, `errors` gets its messages. */
char *suspects_preprocess(const Subject *subject, Side side, const Unit *unit,
                          const Configuration *configuration, const GArray *suspects, char **errors,
                          GError **error);

bool suspect_is_shown(const Subject *subject, const Suspect *suspect, const char *macros);

/* "lib/a.c:12", and the side if it is the old one. */
char *suspect_place(const Suspect *suspect);

#endif
