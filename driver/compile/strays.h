/* A stray is a copy of a project's header that a unit read in place of its own side's: one that is
 * installed on the machine, or one in the working tree. */
#ifndef TWINCALL_COMPILE_STRAYS_H
#define TWINCALL_COMPILE_STRAYS_H

#include "subject/subject.h"

/* Puts the side's own header first for each unit that read one. Returns whether there was any;
 * those have to be compiled again. */
bool strays_redirect(const Subject *subject);

/* A unit that still reads one, or whose own header was never generated, counts as not compiling. */
void strays_refuse(const Subject *subject);

#endif
