/* What every confined child gets of this machine: some variables, and the system's files. */
#ifndef TWINCALL_SUPPORT_CONFINE_SURROUNDINGS_H
#define TWINCALL_SUPPORT_CONFINE_SURROUNDINGS_H

#include <glib.h>

/* The variables that a build needs, and each "NAME" or "NAME=VALUE" of `handed_over`. */
char **surroundings_environment(char *const *handed_over);

/* The system's files, and the folders of tools and libraries that this environment names. */
GPtrArray *surroundings_readable(char **environment);

#endif
