/* How clang is called on a unit. */
#ifndef TWINCALL_COMPILE_COMPILER_H
#define TWINCALL_COMPILE_COMPILER_H

#include "subject/subject.h"
#include "support/process.h"

/* The command without its action and output. It is the same wherever the revision lies. */
GPtrArray *compiler_command(const Subject *subject, Side side, const Unit *unit, GError **error);

/* The same without sanitizers, which other targets lack. */
GPtrArray *compiler_command_for_widths(const Subject *subject, Side side, const Unit *unit,
                                       GError **error);

/* Confined: a source can name any file in an #include. */
Process *compiler_start(const Subject *subject, Side side, const Unit *unit,
                        const char *const *action, GError **error);
Process *compiler_run(const Subject *subject, Side side, const Unit *unit,
                      const char *const *action, GError **error);

/* Adds the paths of the make rule that -MD wrote. */
bool compiler_read_dependencies(const char *rule_path, GPtrArray *paths, GError **error);

/* A digest of the preprocessed code of both sides, to tell whether two sets of flags give the same
 * code. A side's unit may be NULL, and so may `flag`, which is added to both. */
char *compiler_digest_of_code(const Subject *subject, const Unit *const units[SIDE_COUNT],
                              const char *flag, GError **error);

#endif
