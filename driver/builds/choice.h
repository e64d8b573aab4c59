/* Tries the builds that a project has, and chooses one for each part of it that the patch touches.
 */
#ifndef TWINCALL_BUILDS_CHOICE_H
#define TWINCALL_BUILDS_CHOICE_H

#include "builds/record.h"
#include "builds/systems.h"
#include "subject/subject.h"

typedef struct {
  Site site;
  Record *records[SIDE_COUNT]; /* the old side has none if no build of it works */
} Choice;

/* Failures of the builds become notes or gaps of the subject. */
GPtrArray *choices_make(Subject *subject, GError **error);

#endif
