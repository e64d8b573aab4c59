/* What the compilers of a build left behind: their commands, and the headers that each one read. */
#ifndef TWINCALL_RUN_COMPILED_H
#define TWINCALL_RUN_COMPILED_H

#include "builds/copy.h"
#include "subject/subject.h"

/* Replaces the subject's units of the copy's side. */
void compiled_list_units(const Subject *subject, const Copy *copy);

void compiled_note_dropped_flags(Subject *subject);

#endif
