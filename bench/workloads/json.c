/* Parses and prints a document of `size` records with cJSON. The printed text outlives the call. */
#include "workload.h"

#include <cJSON.h>
#include <stdio.h>
#include <string.h>
#include <twincall.h>

enum { RECORD_BYTES = 256 };

static char *document;
static char *printed;

void workload_prepare(size_t size) {
  char *end = document = allocate_input(size * RECORD_BYTES);
  uint64_t state = 1;
  for (size_t i = 0; i < size; i++) {
    uint32_t random = next_random(&state);
    end +=
        sprintf(end,
                "%c{\"id\": %zu, \"name\": \"item %08x\", \"price\": %u.%02u, \"sold\": %s, "
                "\"tags\": [\"red\", \"two\\nlines\"], \"maker\": {\"city\": \"K\\u00f6ln\", "
                "\"phone\": null}}",
                i ? ',' : '[', i, random, random % 500, random % 97, random % 3 ? "true" : "false");
  }
  sprintf(end, "]");
}

uint64_t workload_run(uint64_t number) {
  cJSON_free(printed);
#ifdef OLD
  cJSON *tree = cJSON_Parse(document);
#else
  cJSON *tree = cJSON_ParseWithOpts(document, NULL, 0);
#endif
  printed = cJSON_Print(tree);
  cJSON_Delete(tree);
  size_t length = strlen(printed);
  return length + (unsigned char)printed[number % length];
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
