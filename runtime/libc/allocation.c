/* The allocators of C and C++, over the core's heap. */
#include "failures.h"
#include "models.h"

static bool is_power_of_two(size_t number) {
  return number != 0 && (number & (number - 1)) == 0;
}

void *tc_model_malloc(size_t size) {
  return tc_fails(TC_ALLOCATION, size) ? NULL : tc_allocate(TC_MALLOC, size, 0);
}

void *tc_model_calloc(size_t count, size_t size) {
  return tc_fails(TC_ALLOCATION, count * size) ? NULL : tc_allocate_zeroed(tc_product(count, size));
}

void *tc_model_realloc(void *block, size_t size) {
  return size && tc_fails(TC_ALLOCATION, size) ? NULL : tc_reallocate(block, size);
}

void *tc_model_reallocarray(void *block, size_t count, size_t size) {
  return tc_model_realloc(block, tc_product(count, size));
}

void tc_model_free(void *block) {
  tc_release(TC_MALLOC, block);
}

size_t tc_model_malloc_usable_size(void *block) {
  return block ? tc_usable_size(block) : 0;
}

void *tc_model_aligned_alloc(size_t alignment, size_t size) {
  if (is_power_of_two(alignment))
    return tc_fails(TC_ALLOCATION, size) ? NULL : tc_allocate(TC_MALLOC, size, alignment);
  tc_give_up("calls aligned_alloc with an alignment that is not a power of two");
  return aligned_alloc(alignment, size);
}

void *tc_model_memalign(size_t alignment, size_t size) {
  if (is_power_of_two(alignment))
    return tc_model_aligned_alloc(alignment, size);
  tc_give_up("calls memalign with an alignment that is not a power of two");
  return memalign(alignment, size);
}

void *tc_model_valloc(size_t size) {
  return tc_model_aligned_alloc((size_t)getpagesize(), size);
}

int tc_model_posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *))
    return EINVAL;
  void *block = tc_fails(TC_ALLOCATION, size) ? NULL : tc_allocate(TC_MALLOC, size, alignment);
  if (!block)
    return ENOMEM;
  tc_deliver(result, &block, sizeof block);
  return 0;
}

static char *duplicate(const char *text, size_t length) {
  char *copy = tc_model_malloc(length + 1);
  if (!copy)
    return NULL;
  tc_will_write(copy, length + 1);
  memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

char *tc_model_strdup(const char *text) {
  return duplicate(text, tc_string_length(text));
}

char *tc_model_strndup(const char *text, size_t limit) {
  tc_will_read_string(text, limit);
  return duplicate(text, strnlen(text, limit));
}

/* Only the real operator can call the new-handler or throw. A program that calls it links it. */
#define DEFINE_OPERATORS(what, allocator, mangled)                                                 \
  void *real_new_##what(size_t size) __asm__(mangled) __attribute__((weak));                       \
  void *real_new_##what##_aligned(size_t size, size_t alignment) __asm__(                          \
      mangled "St11align_val_t") __attribute__((weak));                                            \
                                                                                                   \
  void *tc_model_new_##what(size_t size) {                                                         \
    void *block = tc_allocate(allocator, size, 0);                                                 \
    if (block)                                                                                     \
      return block;                                                                                \
    tc_give_up("calls operator new, which runs out of memory");                                    \
    return real_new_##what(size);                                                                  \
  }                                                                                                \
                                                                                                   \
  void *tc_model_new_##what##_aligned(size_t size, size_t alignment) {                             \
    void *block = tc_allocate(allocator, size, alignment);                                         \
    if (block)                                                                                     \
      return block;                                                                                \
    tc_give_up("calls operator new, which runs out of memory");                                    \
    return real_new_##what##_aligned(size, alignment);                                             \
  }                                                                                                \
                                                                                                   \
  void *tc_model_new_##what##_nothrow(size_t size) {                                               \
    return tc_allocate(allocator, size, 0);                                                        \
  }                                                                                                \
                                                                                                   \
  void *tc_model_new_##what##_aligned_nothrow(size_t size, size_t alignment) {                     \
    return tc_allocate(allocator, size, alignment);                                                \
  }                                                                                                \
                                                                                                   \
  void tc_model_delete_##what(void *block) {                                                       \
    tc_release(allocator, block);                                                                  \
  }

DEFINE_OPERATORS(object, TC_NEW_OBJECT, "_Znwm")
DEFINE_OPERATORS(array, TC_NEW_ARRAY, "_Znam")
