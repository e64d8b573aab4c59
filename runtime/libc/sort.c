/* Sorting and searching with the program's comparator.
 *
 * The live side uses the real qsort. A replay may be abandoned inside the comparator, which would
 * leak the buffer that qsort allocates, so it has a merge sort of its own. That one puts the same
 * questions in the same order, at the same addresses: a comparator may count, or be inconsistent.
 */
#include "record.h"

typedef int plain_comparator(const void *, const void *);
typedef int comparator_with_context(const void *, const void *, void *);

/* glibc sorts larger elements through an array of pointers. */
enum { LARGEST_MOVED_ELEMENT = 32 };

struct sort {
  plain_comparator *plain;
  comparator_with_context *with_context;
  void *context;
  bool is_indirect;
  size_t size; /* of what is being moved */
  char *spare;
};

static inline int compare(const struct sort *sort, const void *left, const void *right) {
  if (sort->is_indirect) {
    left = *(const void *const *)left;
    right = *(const void *const *)right;
  }
  return sort->plain ? sort->plain(left, right) : sort->with_context(left, right, sort->context);
}

static inline void move_element(char *to, const char *from, size_t size) {
  if (size == sizeof(uint32_t))
    memcpy(to, from, sizeof(uint32_t));
  else if (size == sizeof(uint64_t))
    memcpy(to, from, sizeof(uint64_t));
  else
    memcpy(to, from, size);
}

static void merge_sort(const struct sort *sort, char *base, size_t count) {
  if (count < 2)
    return;
  size_t size = sort->size;
  char *middle = base + count / 2 * size;
  char *end = base + count * size;
  merge_sort(sort, base, count / 2);
  merge_sort(sort, middle, count - count / 2);
  char *left = base;
  char *right = middle;
  char *merged = sort->spare;
  for (; left < middle && right < end; merged += size) {
    if (compare(sort, left, right) <= 0) {
      move_element(merged, left, size);
      left += size;
    } else {
      move_element(merged, right, size);
      right += size;
    }
  }
  memcpy(merged, left, (size_t)(middle - left));
  memcpy(base, sort->spare, (size_t)(right - base));
}

static void sort_through_pointers(struct sort *sort, char *base, size_t count) {
  size_t size = sort->size;
  char **order = (char **)sort->spare;
  for (size_t i = 0; i < count; i++)
    order[i] = base + i * size;
  sort->is_indirect = true;
  sort->size = sizeof *order;
  sort->spare = (char *)(order + count);
  merge_sort(sort, (char *)order, count);
  for (size_t i = 0; i < count; i++)
    memcpy(sort->spare + i * size, order[i], size);
  memcpy(base, sort->spare, count * size);
}

/* Not the workspace: the comparator may call any model, and even sort. */
struct spare {
  char *bytes;
  size_t size;
};

static const struct tc_entry_kind spare_kind = {.size = sizeof(struct spare)};

static void sort_with_spare(struct sort *sort, char *spare, char *base, size_t count) {
  sort->spare = spare;
  if (sort->size > LARGEST_MOVED_ELEMENT)
    sort_through_pointers(sort, base, count);
  else
    merge_sort(sort, base, count);
}

static void replay_sort(struct sort sort, char *base, size_t count) {
  /* ASan's interceptor first tries the comparator on each pair of neighbours. */
  for (size_t i = 1; tc_checks_reads() && i < count; i++)
    compare(&sort, base + (i - 1) * sort.size, base + i * sort.size);
  size_t needed = tc_product(count, sort.size + sizeof(char *));
  _Alignas(16) char small[1024];
  if (needed <= sizeof small) {
    sort_with_spare(&sort, small, base, count);
    return;
  }
  struct spare *unused = tc_entry(&spare_kind, NULL, 0);
  struct spare taken = *unused;
  *unused = (struct spare){0};
  if (taken.size < needed)
    taken = (struct spare){tc_scratch(needed + taken.size), needed + taken.size};
  sort_with_spare(&sort, taken.bytes, base, count);
  *unused = taken;
}

static void will_sort(void *base, size_t count, size_t size) {
  if (count > 1)
    tc_will_write(base, tc_product(count, size));
}

void tc_model_qsort(void *base, size_t count, size_t size, plain_comparator *comparator) {
  comparator = (plain_comparator *)tc_callback((tc_code *)comparator);
  will_sort(base, count, size);
  if (tc_replaying())
    replay_sort((struct sort){.plain = comparator, .size = size}, base, count);
  else
    qsort(base, count, size, comparator);
}

void tc_model_qsort_r(void *base, size_t count, size_t size, comparator_with_context *comparator,
                      void *context) {
  comparator = (comparator_with_context *)tc_callback((tc_code *)comparator);
  will_sort(base, count, size);
  if (tc_replaying())
    replay_sort((struct sort){.with_context = comparator, .context = context, .size = size}, base,
                count);
  else
    qsort_r(base, count, size, comparator, context);
}

void *tc_model_bsearch(const void *key, const void *base, size_t count, size_t size,
                       plain_comparator *comparator) {
  return bsearch(key, base, count, size, (plain_comparator *)tc_callback((tc_code *)comparator));
}

void *tc_model_lfind(const void *key, const void *base, size_t *count, size_t size,
                     plain_comparator *comparator) {
  return lfind(key, base, count, size, (plain_comparator *)tc_callback((tc_code *)comparator));
}
