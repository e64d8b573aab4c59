/* Where twincall's files and its clang are. Each function returns a new string, or NULL with an
 * error that says what is missing and what to do about it. */
#ifndef TWINCALL_SUPPORT_INSTALLATION_H
#define TWINCALL_SUPPORT_INSTALLATION_H

#include "support/confine/confinement.h"

typedef enum { PART_PASS, PART_GUARD, PART_RUNTIME, PART_WORKER, PART_HEADER } InstalledPart;

/* The absolute path of a part. It is found from the executable, so the tree may be moved. */
char *installation_find(InstalledPart part, GError **error);

/* The folder that holds a part. */
char *installation_find_folder(InstalledPart part, GError **error);

/* The absolute path of an LLVM tool such as "clang", in the major version that the pass was built
 * for. */
char *installation_find_compiler(const char *name, GError **error);

/* These append the flags of a shadow build to a list of strings. */
bool installation_add_cflags(GPtrArray *flags, GError **error);
bool installation_add_ldflags(GPtrArray *flags, GError **error);

/* A confinement under which twincall's own parts and its clang can run. */
Confinement *installation_confinement(char *const *handed_over);

#endif
