/* What the fuzz targets share. */
#ifndef TWINCALL_FUZZ_H
#define TWINCALL_FUZZ_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fail_property(#condition, __FILE__, __LINE__))
_Noreturn void fail_property(const char *condition, const char *file, int line);

/* The input and a NUL, with no spare byte behind them in which an overrun could hide. */
char *text_of_input(const uint8_t *data, size_t size);

/* A folder of this process's own, and a way to put a file into it. Free the file's path. */
const char *scratch_folder(void);
char *scratch_file(const char *name, const void *bytes, size_t size);

#endif
