/* The work of single.c as people compare two revisions without twincall: on two copies of the
 * library whose names have a prefix. It restores nothing, and compares one string. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE_REPRINT(side)                                                                       \
  struct cJSON *side##_cJSON_ParseWithLength(const char *text, size_t size);                       \
  char *side##_cJSON_PrintUnformatted(const struct cJSON *tree);                                   \
  void side##_cJSON_Delete(struct cJSON *tree);                                                    \
  static char *side##_reprint(const uint8_t *data, size_t size) {                                  \
    struct cJSON *tree = side##_cJSON_ParseWithLength((const char *)data, size);                   \
    if (!tree)                                                                                     \
      return NULL;                                                                                 \
    char *text = side##_cJSON_PrintUnformatted(tree);                                              \
    side##_cJSON_Delete(tree);                                                                     \
    return text;                                                                                   \
  }

DEFINE_REPRINT(old)
DEFINE_REPRINT(new)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *before = old_reprint(data, size);
  char *after = new_reprint(data, size);
  if (before && after ? strcmp(before, after) != 0 : before != after)
    abort();
  free(before);
  free(after);
  return 0;
}
