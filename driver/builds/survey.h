/* What a build did to its copy: the sources that it compiled, and the files that it read and wrote.
 */
#ifndef TWINCALL_BUILDS_SURVEY_H
#define TWINCALL_BUILDS_SURVEY_H

#include "builds/copy.h"
#include "builds/record.h"

typedef struct Survey Survey;

/* Before the build starts. */
Survey *survey_begin(const Copy *copy);
void survey_free(Survey *survey);

void survey_count_all_as_read(Survey *survey);

/* With `has_database`, compile_commands.json adds the sources that the build did not get to. */
void survey_list_units(const Survey *survey, bool has_database, GPtrArray *units);

/* Fills in the record's inputs, files and links. */
void survey_finish(const Survey *survey, Record *record);

#endif
