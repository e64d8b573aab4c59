#include "average.h"

#include <stdlib.h>

enum { WIDEST = 16 };

struct average {
  unsigned window;
  unsigned count;
  int16_t samples[WIDEST]; /* the newest first */
};

average *average_new(unsigned window) {
  average *a = window >= 1 && window <= WIDEST ? calloc(1, sizeof *a) : NULL;
  if (a)
    a->window = window;
  return a;
}

void average_free(average *a) {
  free(a);
}

void average_add(average *a, int16_t sample) {
  if (a->count < a->window)
    a->count++;
  for (unsigned i = a->count - 1; i > 0; i--)
    a->samples[i] = a->samples[i - 1];
  a->samples[0] = sample;
}

void average_reset(average *a) {
  a->count = 0;
}

int average_get(const average *a) {
  int sum = 0;
  for (unsigned i = 0; i < a->count; i++)
    sum += a->samples[i];
  return a->count ? sum / (int)a->count : 0;
}
