/* What each workload gives to main.c. Each holds two revisions that differ harmlessly, in code
 * that every call runs; -DOLD selects the old one. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

/* Builds the input, whose size is in a unit that the workload states. */
void workload_prepare(size_t size);

/* One piece of work. The result goes into a checksum, which must equal the plain build's. */
uint64_t workload_run(uint64_t number);

/* workload_run, with TWINCALL_DIFF. */
uint64_t workload_marked(uint64_t number);

/* The same from unchanged.c, where both revisions are alike. */
void unchanged_prepare(size_t size);
uint64_t unchanged_marked(uint64_t number);

/* malloc that ends the program if it fails. */
void *allocate_input(size_t size);

static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

#endif
