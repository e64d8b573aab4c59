/* Compiler flags, rewritten so that they hold in the root of either revision. An option and its
 * value become two words, such as "-I" and "include". */
#ifndef TWINCALL_SOURCES_FLAGS_H
#define TWINCALL_SOURCES_FLAGS_H

#include "revisions/revision.h"

/* The compiler runs in the root of a side, so this names that root and is the same on both. It
 * replaces the tree's own path in macros and generated files. */
#define ROOT_STAND_IN "/proc/self/cwd"

/* Where a build that needs a folder of its own gets one, below the project's. */
#define BUILD_FOLDER "twincall-build"

/* Where a command ran. */
typedef struct {
  const char *root;         /* of the tree */
  const char *build_folder; /* if it lies outside the tree; it then stands for BUILD_FOLDER */
  bool is_copy;    /* a path beside a copy stays "../x", and means one beside the original */
  bool is_trusted; /* else response files are read only within the tree */
} Place;

/* A path from the root, or an absolute one for a file elsewhere. */
char *place_name_path(const Place *place, const char *absolute);

/* The text with ROOT_STAND_IN in place of the paths of the root and the build folder. */
char *place_name_in_text(const Place *place, const char *text);

/* The flags after `--`. Libraries go to `link_flags`, the rest to `flags`. */
void flags_from_user(const GPtrArray *words, Revision *const revisions[SIDE_COUNT],
                     GPtrArray *flags, GPtrArray *link_flags);

/* Adds a unit for each source of a command that ran in `folder`. It keeps every flag but those
 * that are known not to bear on what the code means. */
void flags_from_command(const GPtrArray *command, const char *folder, const Place *place,
                        GPtrArray *units);

/* Flags that turn off clang's errors for code that gcc only warns about. The list ends in NULL. */
extern const char *const flags_of_leniency[];

bool flag_names_include_folder(const char *flag);
bool flag_names_included_file(const char *flag);
bool flag_names_path(const char *flag);

/* One set of flags may serve C and C++, but clang refuses the other language's standard. */
bool flag_fits_language(const char *flag, bool is_cxx);

/* Among a unit's flags: whether the next word is this one's value. */
bool flag_has_value(const char *flag);

/* The processor and system that a unit is built for, if they are not x86-64 Linux; or NULL. */
const char *flags_foreign_target(const GPtrArray *flags);

#endif
