/* A harness for bench/throughput. `reprint` parses a document and prints it; pair.c calls it too.
 */
#include <cmark.h>
#include <stdint.h>
#include <stdlib.h>

char *reprint(const uint8_t *data, size_t size) {
  return cmark_markdown_to_html((const char *)data, size, CMARK_OPT_DEFAULT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  free(reprint(data, size));
  return 0;
}
