/* What `twincall check --harness` is given: it parses a document and prints it again. */
#include <cJSON.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cJSON *tree = cJSON_ParseWithLength((const char *)data, size);
  if (tree) {
    free(cJSON_PrintUnformatted(tree));
    cJSON_Delete(tree);
  }
  return 0;
}
