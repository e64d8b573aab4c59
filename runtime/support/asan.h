/* AddressSanitizer's interface. The functions are null unless the program is built with it. */
#ifndef TWINCALL_ASAN_H
#define TWINCALL_ASAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TC_WEAK __attribute__((weak, visibility("default")))

TC_WEAK void *__asan_region_is_poisoned(void *start, size_t size);
TC_WEAK void __asan_poison_memory_region(const volatile void *start, size_t size);
TC_WEAK void __asan_unpoison_memory_region(const volatile void *start, size_t size);
TC_WEAK void __asan_get_shadow_mapping(size_t *scale, size_t *offset);
TC_WEAK void __sanitizer_set_death_callback(void (*callback)(void));
TC_WEAK int __sanitizer_get_ownership(const volatile void *block);
TC_WEAK void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
TC_WEAK void __sanitizer_finish_switch_fiber(void *fake_stack, const void **bottom, size_t *size);

static inline bool tc_has_asan(void) {
  return __asan_region_is_poisoned != NULL;
}

/* ASan's check of a range takes long to start, and most ranges are short. This reads the shadow as
 * compiled code does on x86-64 Linux, above the shadow itself. A no says nothing. */
static inline bool tc_is_plainly_clean(uintptr_t start, size_t size) {
  enum { GRANULE = 8, OFFSET = 0x7fff8000, LONGEST = 128 };
  const uintptr_t top = (uintptr_t)1 << 47;
  if (size - 1 >= LONGEST || start < top / GRANULE + OFFSET || start > top - LONGEST)
    return false;
  const uintptr_t last = start + size - 1;
  const int8_t *shadow = (const int8_t *)OFFSET;
  for (uintptr_t at = start / GRANULE; at < last / GRANULE; at++)
    if (shadow[at])
      return false;
  return !shadow[last / GRANULE] || (int)(last % GRANULE) < shadow[last / GRANULE];
}

#endif
