/* The configurations that a patch needs beside the project's own: the other entries of a file that
 * is compiled twice, NDEBUG for a changed assertion, and whatever turns a changed #if on. */
#ifndef TWINCALL_CONFIGURATIONS_FURTHER_H
#define TWINCALL_CONFIGURATIONS_FURTHER_H

#include "subject/subject.h"

/* Builds one for the subject's `further`, and takes it over. */
typedef Subject *ConfigurationBuilder(Subject *subject, Configuration *configuration,
                                      GError **error);

/* Changed lines that none of them compiles become gaps. Without `build` there are none, as when the
 * user's own build and tests decide what is compiled. */
bool further_configurations_add(Subject *subject, ConfigurationBuilder *build, GError **error);

#endif
