/* Writes a report in each form that the command line asks for. */
#ifndef TWINCALL_FORMATS_OUTPUT_H
#define TWINCALL_FORMATS_OUTPUT_H

#include "model/options.h"
#include "model/report.h"

/* Fails early if a file could not be written. If a report goes to stdout, the text for people moves
 * to stderr. The paths become absolute, so the command may change its folder. */
bool outputs_prepare(Options *options, GError **error);

/* If one file cannot be written, the others still are. */
bool outputs_write(const Options *options, const Report *report, GError **error);

/* Like the two above, for one JSON value. With a NULL path they do nothing. */
bool output_prepare(const char *path, GError **error);
bool output_write_json(const json_t *value, const char *path, GError **error);

#endif
