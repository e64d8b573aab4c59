/* Records a difference that the walk has found, with its place and both values. */
#ifndef TWINCALL_DESCRIBE_H
#define TWINCALL_DESCRIBE_H

#include "walk.h"

/* An empty text that lasts as long as the walk's differences. */
struct tc_text tc_walk_text(struct tc_walk *walk, size_t capacity);

/* The values are the caller's words. `type` is that of the place, or NULL. */
void tc_note_at(struct tc_walk *walk, const struct tc_path *path, const struct tc_type *type,
                struct tc_difference difference);

/* Two numbers, or an old value of which the new side left some bits uninitialised. */
void tc_note_scalars(struct tc_walk *walk, const struct tc_subject *subject,
                     const struct tc_sample sample[TC_SIDES], const unsigned bits[TC_SIDES]);

/* `type` is that of the new side's pointer; NULL for a word that only looks like one. */
void tc_note_pointers(struct tc_walk *walk, const struct tc_path *path, const struct tc_type *type,
                      const uintptr_t at[TC_SIDES], const uintptr_t value[TC_SIDES],
                      const struct tc_type *const pointee[TC_SIDES]);

/* The byte at `offset` of a string or a buffer, to which `path` leads. */
void tc_note_byte(struct tc_walk *walk, const struct tc_subject *subject, size_t offset,
                  const struct tc_path *path);

#endif
