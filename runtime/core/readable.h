/* Whether a pointer that the program holds can be followed. signals.c catches the probe's fault. */
#ifndef TWINCALL_READABLE_H
#define TWINCALL_READABLE_H

#include "machine.h"

/* `readable_page` remembers the last answer, and starts at 0. */
static inline bool tc_can_read(uintptr_t *readable_page, uintptr_t address, size_t size) {
  enum { PAGE = 4096, LOWEST_ADDRESS = 1 << 16 };
  if (address < LOWEST_ADDRESS || (address | size) >> 47)
    return false;
  for (uintptr_t page = address / PAGE; page <= (address + size - 1) / PAGE; page++) {
    if (page != *readable_page && !tc_probe((void *)(page * PAGE)))
      return false;
    *readable_page = page;
  }
  return true;
}

#endif
