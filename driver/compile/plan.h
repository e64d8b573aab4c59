/* What the plugin is told about a subject. docs/design/check-protocol.md describes the keys. */
#ifndef TWINCALL_COMPILE_PLAN_H
#define TWINCALL_COMPILE_PLAN_H

#include "subject/subject.h"
#include "support/json.h"

/* The plan holds no absolute path, so it can serve as a cache key. */
json_t *plan_new(const Subject *subject);

#endif
