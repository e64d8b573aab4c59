/* Runs the plugin on a plan, in a confined clang. */
#ifndef TWINCALL_COMPILE_PLUGIN_H
#define TWINCALL_COMPILE_PLUGIN_H

#include "subject/subject.h"
#include "support/json.h"
#include "support/process.h"

/* The path in the cache, without a suffix, of what is made from this plan. */
char *plugin_cache_entry(const Subject *subject, const json_t *plan, GError **error);

/* The plugin writes its JSON to `answer`, and the worker's code to `object`. A huge worker is split
 * instead into the objects that the answer lists as `parts`. */
Process *plugin_start(const Subject *subject, json_t *plan, const char *answer, const char *object,
                      GError **error);

#endif
