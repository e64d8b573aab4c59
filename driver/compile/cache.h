/* The bitcode cache. A unit's *recipe* is a digest of its command and its own text. Under it are
 * stored the lists of files that the unit has read. The recipe and those files' contents name the
 * bitcode. Entries are written atomically and never change, so runs share the cache without a
 * lock. */
#ifndef TWINCALL_COMPILE_CACHE_H
#define TWINCALL_COMPILE_CACHE_H

#include "subject/subject.h"

char *cache_recipe(const Subject *subject, Side side, const Unit *unit, GError **error);

/* Sets the unit's bitcode and dependencies if the cache has them. */
bool cache_look_up(const char *cache, const char *recipe, Revision *revision, Unit *unit);

/* Takes a copy of the bitcode of a unit whose dependencies are known. */
bool cache_add(const char *cache, const char *recipe, Revision *revision, Unit *unit,
               const char *bitcode_path, GError **error);

/* Whether an entry exists. It then counts as just used, and is the last to be trimmed. */
bool cache_touch(const char *path);

#endif
