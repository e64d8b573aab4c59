/* Tells from their text which sources of a large library can bear on a patch. In doubt, it says
 * that a source can. */
#ifndef TWINCALL_SUBJECT_CONNECTED_H
#define TWINCALL_SUBJECT_CONNECTED_H

#include "subject/subject.h"

/* Adds to `connected` the paths of those `sources` that hold or include a change, call into such a
 * one, or share state or a type of object with it, at any remove; and of those that they call. */
void connected_find(const Subject *subject, Side side, const GPtrArray *sources,
                    GHashTable *connected);

#endif
