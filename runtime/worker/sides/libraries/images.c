/* Saves and loads the variables of all libraries, as one row of bytes. */
#include "core/registry.h"
#include "internal.h"
#include "support/asan.h"

#include <errno.h>

enum { WORD = sizeof(uintptr_t) };

struct segment {
  struct tc_range range;
  size_t offset; /* in an image; aligned as the range is */
};

TC_WEAK struct tc_exception_state *__cxa_get_globals(void);

static struct tc_vector segments;
static size_t total_size;

static void add_segment(struct tc_range range) {
  size_t offset = total_size + range.start % WORD;
  *(struct segment *)tc_push(&segments, sizeof(struct segment)) = (struct segment){range, offset};
  total_size = (offset + range.size + WORD - 1) / WORD * WORD;
}

void tc_list_variables(void) {
  const struct tc_shared_object *libraries = tc_objects.libraries.items;
  for (size_t i = 0; i < tc_objects.libraries.count; i++) {
    add_segment(libraries[i].variables);
    add_segment(libraries[i].thread_locals);
  }
}

size_t tc_size_of_variables(void) {
  return total_size;
}

char *tc_saved_variable(const struct tc_image_of_libraries *image, uintptr_t address, size_t size) {
  const struct segment *all = segments.items;
  for (const struct segment *segment = all; segment < all + segments.count; segment++)
    if (tc_range_has(segment->range, address) && tc_range_has(segment->range, address + size - 1))
      return image->variables + segment->offset + (address - segment->range.start);
  return NULL;
}

static void leave_out(const struct tc_image_of_libraries *image, const void *address, size_t size) {
  char *saved = tc_saved_variable(image, (uintptr_t)address, size);
  if (saved)
    tc_fill(saved, 0, size);
}

/* errno and the exceptions in flight belong to the running code, and are in no image. */
void tc_save_variables(struct tc_image_of_libraries *image) {
  const struct segment *all = segments.items;
  image->variables = image->variables ? image->variables : tc_keep(total_size);
  for (const struct segment *segment = all; segment < all + segments.count; segment++)
    tc_copy(image->variables + segment->offset, (void *)segment->range.start, segment->range.size);
  leave_out(image, &errno, sizeof errno);
  if (__cxa_get_globals)
    leave_out(image, __cxa_get_globals(), sizeof(struct tc_exception_state));
}

void tc_load_variables(const struct tc_image_of_libraries *image) {
  const struct segment *all = segments.items;
  struct tc_exception_state none = {0};
  struct tc_exception_state *exceptions = __cxa_get_globals ? __cxa_get_globals() : &none;
  const struct tc_exception_state in_flight = *exceptions;
  const int error = errno;
  for (const struct segment *segment = all; segment < all + segments.count; segment++)
    tc_copy((void *)segment->range.start, image->variables + segment->offset, segment->range.size);
  *exceptions = in_flight;
  errno = error;
}
