/* AddressSanitizer's interface. The functions are null unless the program is built with it. */
#ifndef TWINCALL_ASAN_H
#define TWINCALL_ASAN_H

#include <stdbool.h>
#include <stddef.h>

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

#endif
