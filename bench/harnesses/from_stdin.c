/* Runs a harness on one input, so that AFL++ forks for each. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(void) {
  static uint8_t buffer[1 << 20];
  ssize_t size = read(STDIN_FILENO, buffer, sizeof buffer);
  uint8_t *exact = size > 0 ? malloc(size) : NULL; /* so that ASan sees where it ends */
  if (exact)
    LLVMFuzzerTestOneInput(memcpy(exact, buffer, size), size);
  free(exact);
  return 0;
}
