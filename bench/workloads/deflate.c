/* Compresses `size` bytes of text with stb_image_write. The result outlives the call. */
#include "workload.h"

#include <stdlib.h>
#include <twincall.h>

/* stb_image_write exports this, but its header does not declare it. */
unsigned char *stbi_zlib_compress(unsigned char *data, int size, int *compressed_size, int quality);

enum { QUALITY = 8 }; /* what stb uses for PNG */

static unsigned char *text;
static int text_size;
static unsigned char *compressed;

void workload_prepare(size_t size) {
  static const char *const words[] = {"the ",   "old ",    "and ",  "new ",     "revision ", "of ",
                                      "a ",     "call ",   "runs ", "twice, ",  "from ",     "one ",
                                      "state ", "writes ", "are ",  "undone.\n"};
  text = allocate_input(size);
  text_size = (int)size;
  uint64_t state = 1;
  const char *word = "";
  for (size_t i = 0; i < size; i++) {
    if (*word == '\0')
      word = words[next_random(&state) % (sizeof words / sizeof *words)];
    text[i] = (unsigned char)*word++;
  }
}

uint64_t workload_run(uint64_t number) {
  int size = 0;
#ifdef OLD
  if (compressed)
    free(compressed);
#else
  free(compressed);
#endif
  compressed = stbi_zlib_compress(text, text_size, &size, QUALITY);
  return (uint64_t)size + compressed[number % (uint64_t)size];
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
