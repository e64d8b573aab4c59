/* The configurations that a patch needs beside the project's own: the other entries of a file that
 * is compiled twice, NDEBUG for a changed assertion, and whatever turns a changed #if on. */
#ifndef TWINCALL_CONFIGURATIONS_FURTHER_H
#define TWINCALL_CONFIGURATIONS_FURTHER_H

#include "subject/subject.h"

/* Builds a subject for the configuration and adds it to `further`. It owns the configuration. */
typedef Subject *ConfigurationBuilder(Subject *subject, Configuration *configuration,
                                      GError **error);

/* Changed lines that no configuration compiles become gaps. With a NULL `build` none is added, as
 * for `twincall run`, where the user's own build decides what is compiled. */
bool further_configurations_add(Subject *subject, ConfigurationBuilder *build, GError **error);

#endif
