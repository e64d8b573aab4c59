/* `-p DIR`: units from a compilation database that describes the user's tree. */
#ifndef TWINCALL_SOURCES_COMPILE_COMMANDS_H
#define TWINCALL_SOURCES_COMPILE_COMMANDS_H

#include "revisions/revision.h"

bool compile_commands_read(const char *place, Revision *const revisions[SIDE_COUNT],
                           GPtrArray *const units[SIDE_COUNT], GError **error);

#endif
