/* A sparse array of bytes in scratch memory: the parts of a file that were read, or written. */
#ifndef TWINCALL_LIBC_IMAGE_H
#define TWINCALL_LIBC_IMAGE_H

#include <stddef.h>
#include <sys/types.h>

enum { TC_IMAGE_PAGE_SIZE = 512 };

/* All zeros is an empty image. */
struct tc_image {
  struct tc_image_page **pages; /* by open addressing */
  size_t capacity;
  size_t count;
};

/* Neighbouring bytes that are all present, or, if `bytes` is NULL, all absent. */
struct tc_span {
  const unsigned char *bytes;
  size_t size;
};

void tc_image_store(struct tc_image *image, off_t offset, const void *bytes, size_t size);

/* The span at this offset: from 1 to limit bytes, and never more than a page. */
struct tc_span tc_image_span(const struct tc_image *image, off_t offset, size_t limit);

/* Forgets the bytes from `start` up to `end`, beyond which there must be none. */
void tc_image_cut(struct tc_image *image, off_t start, off_t end);

#endif
