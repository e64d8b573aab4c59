// Seeded inputs and plain output, shared by the oracles.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PICK(array) ((array)[below(COUNT(array))])

typedef struct {
  char bytes[4096]; // always terminated
  size_t size;
} Text;

static inline int below(int limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (uint64_t)limit);
}

static inline void append(Text *text, const char *more) {
  size_t size = strlen(more);
  if (text->size + size >= sizeof text->bytes)
    return;
  memcpy(text->bytes + text->size, more, size + 1);
  text->size += size;
}

// Cuts the text short or changes one byte of it.
static inline void damage(Text *text) {
  if (text->size == 0)
    return;
  size_t place = (size_t)below((int)text->size);
  if (below(3) == 0) {
    text->size = place;
    text->bytes[place] = '\0';
  } else {
    text->bytes[place] = (char)(1 + below(below(4) ? 127 : 255));
  }
}

static inline void show_number(long long number) {
  printf("%lld\n", number);
}

static inline void show_string(const char *string) {
  puts(string ? string : "(null)");
}

static inline void show_bytes(const void *bytes, size_t size) {
  if (size)
    fwrite(bytes, 1, size, stdout);
  putchar('\n');
}
