/* How people compare two revisions without twincall: on two copies of the library and its harness,
 * whose names have a prefix. It restores nothing, and compares one string. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

char *old_reprint(const uint8_t *data, size_t size);
char *new_reprint(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *before = old_reprint(data, size);
  char *after = new_reprint(data, size);
  if (before && after ? strcmp(before, after) != 0 : before != after)
    abort();
  free(before);
  free(after);
  return 0;
}
