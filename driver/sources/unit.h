/* One run of the compiler, in the root of a revision. Paths into the tree are relative, so that a
 * file has one name on both sides: in __FILE__, in debug information and in the cache. */
#ifndef TWINCALL_SOURCES_UNIT_H
#define TWINCALL_SOURCES_UNIT_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
  char *path; /* a source, or a header that no source includes */
  GPtrArray *flags;
  bool is_guessed;       /* no build says how to compile it */
  bool keeps_its_places; /* it compiles only with the true __LINE__ and __FILE__ */

  /* What compiling it gave: the first two, or else the third. */
  char *bitcode; /* its file name in the cache, a digest of the inputs */
  GPtrArray *dependencies;
  char *errors;
} Unit;

GPtrArray *units_new(void);
Unit *units_add(GPtrArray *units, const char *path, const GPtrArray *flags);
Unit *units_add_copy(GPtrArray *units, const Unit *original); /* without the result of compiling */
void unit_forget_result(Unit *unit);                          /* so that it is compiled again */
Unit *units_find(const GPtrArray *units, const char *path);

/* The file's own unit, else the first that read it, or NULL. */
const Unit *units_reader_of(const GPtrArray *units, const char *path);

/* The unit whose folder is most like that of `path`, or NULL if there is none. */
const Unit *units_nearest(const GPtrArray *units, const char *path);

GHashTable *units_paths(const GPtrArray *units);

/* The set of files that the compiler read for them. */
GHashTable *units_dependencies(const GPtrArray *units);

/* By its name, or by -x. */
bool unit_is_cxx(const Unit *unit);

bool units_have_same_flags(const Unit *a, const Unit *b);

#endif
