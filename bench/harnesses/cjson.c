/* A harness for bench/throughput. `reprint` parses a document and prints it; pair.c calls it too.
 */
#include <cJSON.h>
#include <stdint.h>
#include <stdlib.h>

char *reprint(const uint8_t *data, size_t size) {
  cJSON *tree = cJSON_ParseWithLength((const char *)data, size);
  if (!tree)
    return NULL;
  char *text = cJSON_PrintUnformatted(tree);
  cJSON_Delete(tree);
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  free(reprint(data, size));
  return 0;
}
