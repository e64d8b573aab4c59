/* Turns the units of both sides into bitcode, in parallel and through the cache. */
#ifndef TWINCALL_COMPILE_JOBS_H
#define TWINCALL_COMPILE_JOBS_H

#include "subject/subject.h"

/* Afterwards every unit has bitcode. Those that failed and may be left out are gone, with a note or
 * a gap; any other failure is an error. */
bool compile_added_units(Subject *subject, GError **error);

/* The same, with the spare sources and the headers that turn out to need units of their own. */
bool compile_selected_units(Subject *subject, GError **error);

#endif
