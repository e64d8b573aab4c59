#include "image.h"

#include "libc/models.h"

struct tc_image_page {
  off_t number;
  unsigned char bytes[TC_IMAGE_PAGE_SIZE];
  unsigned char is_present[TC_IMAGE_PAGE_SIZE];
};

static struct tc_image_page **slot_of(const struct tc_image *image, off_t number) {
  size_t slot = ((uint64_t)number * 0x9e3779b97f4a7c15) >> 32;
  for (;; slot++) {
    struct tc_image_page **page = &image->pages[slot & (image->capacity - 1)];
    if (!*page || (*page)->number == number)
      return page;
  }
}

static struct tc_image_page *find_page(const struct tc_image *image, off_t offset) {
  return image->count ? *slot_of(image, offset / TC_IMAGE_PAGE_SIZE) : NULL;
}

static bool grow(struct tc_image *image) {
  struct tc_image grown = {.capacity = image->capacity ? 4 * image->capacity : 4,
                           .count = image->count};
  grown.pages = tc_scratch(grown.capacity * sizeof(struct tc_image_page *));
  if (!grown.pages)
    return false;
  for (size_t i = 0; i < image->capacity; i++)
    if (image->pages[i])
      *slot_of(&grown, image->pages[i]->number) = image->pages[i];
  *image = grown;
  return true;
}

static struct tc_image_page *add_page(struct tc_image *image, off_t offset) {
  if (tc_mode() == TC_IDLE || (2 * image->count >= image->capacity && !grow(image)))
    return NULL;
  struct tc_image_page *page = tc_scratch(sizeof *page);
  if (!page)
    return NULL;
  page->number = offset / TC_IMAGE_PAGE_SIZE;
  image->count++;
  return *slot_of(image, page->number) = page;
}

void tc_image_store(struct tc_image *image, off_t offset, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    off_t at = offset + (off_t)done;
    struct tc_image_page *page = find_page(image, at);
    page = page ? page : add_page(image, at);
    if (!page)
      return;
    size_t start = (size_t)at % TC_IMAGE_PAGE_SIZE;
    size_t part = tc_smaller(size - done, TC_IMAGE_PAGE_SIZE - start);
    memcpy(page->bytes + start, (const char *)bytes + done, part);
    memset(page->is_present + start, true, part);
    done += part;
  }
}

struct tc_span tc_image_span(const struct tc_image *image, off_t offset, size_t limit) {
  size_t start = (size_t)offset % TC_IMAGE_PAGE_SIZE;
  size_t size = tc_smaller(limit, TC_IMAGE_PAGE_SIZE - start);
  const struct tc_image_page *page = find_page(image, offset);
  if (!page)
    return (struct tc_span){NULL, size};
  const unsigned char *presence = page->is_present + start;
  const unsigned char *change = size > 1 ? memchr(presence, !*presence, size) : NULL;
  return (struct tc_span){*presence ? page->bytes + start : NULL,
                          change ? (size_t)(change - presence) : size};
}

static void cut_page(struct tc_image_page *page, off_t start) {
  off_t kept = page ? start - page->number * TC_IMAGE_PAGE_SIZE : TC_IMAGE_PAGE_SIZE;
  kept = kept < 0 ? 0 : kept;
  if (kept < TC_IMAGE_PAGE_SIZE)
    memset(page->is_present + kept, false, (size_t)(TC_IMAGE_PAGE_SIZE - kept));
}

void tc_image_cut(struct tc_image *image, off_t start, off_t end) {
  if ((size_t)(end - start) / TC_IMAGE_PAGE_SIZE > image->capacity) {
    for (size_t i = 0; i < image->capacity; i++)
      cut_page(image->pages[i], start);
    return;
  }
  for (off_t at = start - start % TC_IMAGE_PAGE_SIZE; at < end; at += TC_IMAGE_PAGE_SIZE)
    cut_page(find_page(image, at), start);
}
