#ifndef AVERAGE_H
#define AVERAGE_H

#include <stdint.h>

/* The mean of the latest samples. */
typedef struct average average;

/* NULL unless the window is from 1 to 16. */
average *average_new(unsigned window);
void average_free(average *a);

void average_add(average *a, int16_t sample);
void average_reset(average *a);

/* 0 while there are no samples. */
int average_get(const average *a);

#endif
