// RUN: %twin %opt -fsanitize=address -fno-builtin %s -o %t && %outcomes %t | %expect

// A bug of the old side inside a libc call ends that side, and never the process.
#include "Inputs/sides.h"
#include <assert.h>
#include <wchar.h>

enum { WAYS = 21 };

static long misuse(int way, char *small, size_t size) {
  char large[64] = "abcdefghijklmnop";
  int number;
  switch (way) {
  case 1:
    return (long)strlen(small);
  case 2:
    return strcmp(small, large);
  case 3:
    return memcmp(small, large, size + 1);
  case 4:
    return strchr(small, 'z') != NULL;
  case 5:
    return (long)strspn(small, large);
  case 6:
    return strstr(large, small) != NULL;
  case 7:
    return *strcpy(small, large);
  case 8:
    return *strcat(large, small);
  case 9:
    return *(char *)memcpy(large, large + 1, size);
  case 10:
    return snprintf(large, sizeof large, "%f %s", 1.5, small);
  case 11:
    return sprintf(small, "%s", large);
  case 12:
    return printf("%.*s", (int)size + 1, small);
  case 13:
    return sscanf(large, "%s", small);
  case 14:
    return sscanf(small, "%d", &number);
  case 15:
    return (long)fwrite(small, 1, size + 1, stdout);
  case 16:
    return atoi(memset(small, '1', size));
  case 17:
    return *strdup(small);
  case 18:
    return (long)wcslen((wchar_t *)small);
  case 19:
    return fscanf(fopen("words", "r"), "%s", small);
  case 20:
    abort();
  default:
    assert(way == 0);
  }
  // None of these reads past the end, though the text has no terminator.
  return snprintf(large, sizeof large, "%.4s", small) + strncmp(small, "ax", 9) +
         (strchr(small, 'b') - small) + (long)strcspn(small, "c");
}

// CHECK-DAG: fixed: plausible
TWINCALL_DIFF static long fixed(int way, char *small, size_t size) {
  return misuse(OLD_NEW(way, 0), small, size);
}

// CHECK-DAG: allocates: plausible
TWINCALL_DIFF static char *allocates(size_t size) {
  void *aligned = NULL;
  OLD_NEW(posix_memalign(&aligned, 64, size), aligned = aligned_alloc(64, size));
  char *block = OLD_NEW(calloc(2, size), memset(reallocarray(NULL, 2, size), 0, 2 * size));
  *block = (size_t)aligned % 64 == 0 ? 'y' : 'n';
  free(aligned);
  return block;
}

int main(void) {
  char *small = memcpy(malloc(4), "abcd", 4);
  make_file("words", "too-long");
  for (int way = 0; way <= WAYS; way++)
    printf("%ld\n", fixed(way, small, 4));
  free(small);
  char *block = allocates(128);
  puts(block);
  free(block);
}
