/* What a running side asks of the heap. */
#include "internal.h"

#include "core/hooks.h"
#include "core/registry.h"
#include "core/thread.h"

#include <errno.h>
#include <string.h>

enum {
  EVEN_CLASSES = 64,
  LARGEST_EVEN_CLASS = 1032,
  LARGEST_CLASS = 64 << 20,
  UNCLASSED = TC_SIZE_CLASSES - 1,
  WIDE_RED_ZONE = 32 << 10,
  MOST_SPREAD_BLOCKS = 256,
  FIRST_BUCKETS = 4096,
  BUCKETS_FOR_A_BLOCK = 8,
};
static const size_t beyond_any_machine = (size_t)1 << 40;

extern void *__libc_stack_end;

struct request {
  size_t size;
  size_t capacity;
  size_t alignment;
  unsigned size_class;
  enum tc_allocator allocator;
  bool zeroed;
};

/* Small classes are glibc's own. Larger ones grow by quarters, so that a loop of reallocs copies,
 * and holds, an amount linear in the final size. ASan needs exact sizes to place its red zones. */
static inline struct request request_for(enum tc_allocator allocator, size_t size) {
  struct request request = {size, size, 0, UNCLASSED, allocator, false};
  if (size <= LARGEST_EVEN_CLASS) {
    request.size_class = size <= 24 ? 0 : (size - 9) / 16;
    request.capacity = 24 + 16 * request.size_class;
  } else if (size <= LARGEST_CLASS) {
    unsigned step_bits = 61 - __builtin_clzl(size - 1);
    size_t steps = ((size - 1) >> step_bits) + 1;
    request.size_class = EVEN_CLASSES + 4 * (step_bits - 8) + steps - 5;
    request.capacity = steps << step_bits;
  }
  if (tc_has_asan())
    request.capacity = size;
  return request;
}

static struct tc_block_use *use_of(const struct tc_thread *thread, struct tc_block *block) {
  return &block->use[thread->phase == TC_RUNNING_LIVE ? TC_NEW : TC_OLD];
}

static void link_by_address(struct tc_heap *heap, size_t index) {
  struct tc_block *block = &tc_heap_blocks(heap)[index];
  uint32_t *bucket = tc_heap_bucket(heap, block->address);
  block->next_in_bucket = *bucket;
  *bucket = index + 1;
}

__attribute__((noinline)) static bool add_buckets(struct tc_heap *heap) {
  struct tc_vector buckets = {.count = tc_max(2 * heap->buckets.count, FIRST_BUCKETS)};
  if (!tc_vector_grow(&buckets, buckets.count * sizeof(uint32_t)))
    return false;
  tc_vector_free(&heap->buckets);
  heap->buckets = buckets;
  for (size_t i = 0; i < heap->blocks.count; i++)
    link_by_address(heap, i);
  return true;
}

/* NULL after giving up. */
static struct tc_block *add(struct tc_heap *heap, struct tc_block block) {
  bool has_buckets = heap->blocks.count * BUCKETS_FOR_A_BLOCK < heap->buckets.count;
  struct tc_block *added =
      LIKELY(has_buckets) || add_buckets(heap) ? tc_vector_push(&heap->blocks, sizeof block) : NULL;
  if (!added) {
    tc_out_of_room();
    return NULL;
  }
  *added = block;
  link_by_address(heap, heap->blocks.count - 1);
  return added;
}

static inline struct tc_block *pop(struct tc_heap *heap, uint32_t *list,
                                   const struct request *request) {
  if (!*list)
    return NULL;
  struct tc_block *block = &tc_heap_blocks(heap)[*list - 1];
  if (block->capacity != request->capacity || block->is_zeroed != request->zeroed ||
      (request->alignment && (uintptr_t)block->address % request->alignment))
    return NULL;
  *list = block->next;
  return block;
}

/* The first gap moves all blocks, and the others move them against each other. */
static size_t gap_before_block(const struct tc_heap *heap) {
  enum { FIRST_GAP = 512 << 10, LEAST_GAP = 256, MOST_GAP = 4096 };
  const size_t count = heap->blocks.count;
  if (LIKELY(!heap->scatter))
    return heap->spreads_blocks && count < MOST_SPREAD_BLOCKS ? WIDE_RED_ZONE : RED_ZONE;
  const size_t most = count == 0 ? FIRST_GAP : count < MOST_SPREAD_BLOCKS ? MOST_GAP : RED_ZONE;
  return LEAST_GAP + tc_mix(tc_mix(heap->scatter, count), 0) % most;
}

/* In a worker, what depends on addresses then repeats in every process. */
static char *map_spare(void) {
  void *const usual_place = (void *)0x300000000000;
  return tc_map_pages_near(tc_runs_apart() ? usual_place : NULL, spare_bytes);
}

static char *take_spare(struct tc_heap *heap, const struct request *request) {
  if (request->size >= beyond_any_machine ||
      (heap->smallest_refused && request->size >= heap->smallest_refused)) {
    errno = ENOMEM;
    return NULL;
  }
  if (!heap->spare)
    heap->spare = map_spare();
  size_t alignment = tc_max(request->alignment, MALLOC_ALIGNMENT);
  uintptr_t start = (uintptr_t)heap->spare + heap->spare_used + gap_before_block(heap);
  size_t at = (start + alignment - 1) / alignment * alignment - (uintptr_t)heap->spare;
  if (!heap->spare || at + request->capacity + RED_ZONE > spare_bytes)
    tc_out_of_room();
  if (tc_has_asan()) {
    /* Only the red zones are poisoned and later cleaned, so a huge block costs nothing. */
    char *end = heap->spare + at + request->capacity;
    const bool follows_red_zone =
        heap->spare_used > 0 && at - heap->spare_used < RED_ZONE + MALLOC_ALIGNMENT;
    if (!follows_red_zone)
      __asan_poison_memory_region(heap->spare + heap->spare_used, at - heap->spare_used);
    __asan_poison_memory_region(end, RED_ZONE + -(uintptr_t)end % MALLOC_ALIGNMENT);
  }
  heap->spare_used = at + request->capacity;
  heap->spare_dirty = tc_max(heap->spare_dirty, heap->spare_used);
  return heap->spare + at;
}

static char *take_real(struct tc_heap *heap, const struct request *request) {
  char *address = request->zeroed
                      ? calloc(1, request->capacity)
                      : real_allocate(request->allocator, request->capacity, request->alignment);
  if (!address)
    heap->smallest_refused = tc_min(heap->smallest_refused - 1, request->size - 1) + 1;
  return address;
}

/* A rerun with another fill shows which bytes the side left uninitialised. Apart, where no program
 * depends on lucky zeros, every run fills; the journal is not told, so they still count as unset.
 */
static void fill_if_asked(const struct tc_thread *thread, char *start, size_t size) {
  if (LIKELY(!thread->inline_state.fills_arrays) ||
      size > (thread->apart ? LAZILY_ZEROED : LARGEST_FILLED))
    return;
  if (!thread->apart)
    tc_will_write(start, size);
  memset(start, thread->inline_state.fill, size);
}

/* One absurd request just fails, as it would anywhere; many modest ones are a runaway. */
static bool count_against_limit(struct tc_thread *thread, size_t size) {
  if (size >= beyond_any_machine) {
    errno = ENOMEM;
    return false;
  }
  thread->apart->held_bytes[thread->side] += size;
  thread->apart->most_bytes +=
      size / sizeof(uintptr_t); /* so that clearing a new block is not slow */
  if (thread->apart->held_bytes[thread->side] > thread->apart->memory_limit)
    tc_pass_memory_limit(thread);
  return true;
}

static bool is_recorded(const struct tc_thread *thread) {
  return tc_is_running_side(thread) && !tc_lets_faults_through(thread);
}

static void *allocate(struct tc_thread *thread, const struct request *request) {
  struct tc_heap *heap = &thread->heap;
  bool is_live = thread->phase == TC_RUNNING_LIVE;
  uint32_t site = tc_next_site(thread);
  if (thread->apart && !count_against_limit(thread, request->size))
    return NULL;
  struct tc_block *block =
      pop(heap, &heap->recycled[request->allocator][request->size_class], request);
  if (!block && !is_live && !heap->scatter)
    block = pop(heap, &heap->unclaimed[request->size_class], request);
  if (!block) {
    char *address = is_live ? take_real(heap, request) : take_spare(heap, request);
    block = address ? add(heap, (struct tc_block){.address = address,
                                                  .capacity = request->capacity,
                                                  .size_class = request->size_class,
                                                  .allocator = request->allocator,
                                                  .side = thread->side,
                                                  .is_zeroed = request->zeroed})
                    : NULL;
    if (!block)
      return address;
  }
  *use_of(thread, block) =
      (struct tc_block_use){.size = request->size, .site = site, .state = TC_BLOCK_HELD};
  if (!request->zeroed)
    fill_if_asked(thread, block->address, request->size);
  return block->address;
}

/* A shadow build without ASan, and no rerun: what the two quick paths below may take for granted.
 */
static inline bool is_usual_run(const struct tc_thread *thread) {
  return tc_is_running_side(thread) && !thread->apart && !thread->inline_state.fills_arrays &&
         !thread->watched_site && !tc_has_asan();
}

static inline void *hold(struct tc_thread *thread, struct tc_block *block, size_t size) {
  *use_of(thread, block) =
      (struct tc_block_use){.size = size, .site = ++thread->sites, .state = TC_BLOCK_HELD};
  return block->address;
}

/* Small blocks of a class are all alike, so the first on a list will do. */
static inline struct tc_block *pop_small(struct tc_heap *heap, uint32_t *list) {
  struct tc_block *block = &tc_heap_blocks(heap)[*list - 1];
  *list = block->next;
  return block;
}

__attribute__((noinline, flatten)) static void *allocate_small_anew(struct tc_thread *thread,
                                                                    size_t size) {
  struct request request = request_for(TC_MALLOC, size);
  struct tc_heap *heap = &thread->heap;
  char *address = take_real(heap, &request);
  struct tc_block *block = address ? add(heap, (struct tc_block){.address = address,
                                                                 .capacity = request.capacity,
                                                                 .size_class = request.size_class,
                                                                 .side = thread->side})
                                   : NULL;
  return block ? hold(thread, block, size) : address;
}

__attribute__((noinline)) static void *
allocate_any(struct tc_thread *thread, enum tc_allocator allocator, size_t size, size_t alignment) {
  if (!is_recorded(thread))
    return real_allocate(allocator, size, alignment);
  struct request request = request_for(allocator, size);
  request.alignment = alignment;
  return allocate(thread, &request);
}

void *tc_allocate(enum tc_allocator allocator, size_t size, size_t alignment) {
  struct tc_thread *thread = tc_this_thread();
  if (allocator != TC_MALLOC || alignment || size > LARGEST_EVEN_CLASS || !is_usual_run(thread))
    return allocate_any(thread, allocator, size, alignment);
  struct tc_heap *heap = &thread->heap;
  unsigned size_class = request_for(TC_MALLOC, size).size_class;
  uint32_t *list = &heap->recycled[TC_MALLOC][size_class];
  if (!*list && thread->phase == TC_RUNNING_LIVE)
    return allocate_small_anew(thread, size);
  list = *list ? list : &heap->unclaimed[size_class];
  return *list ? hold(thread, pop_small(heap, list), size)
               : allocate_any(thread, allocator, size, 0);
}

static void write_zeros(char *start, size_t size) {
  tc_will_write(start, size);
  memset(start, 0, size);
}

void *tc_allocate_zeroed(size_t size) {
  return is_recorded(tc_this_thread()) ? tc_allocate_aligned_zeros(size, 0) : calloc(1, size);
}

void *tc_allocate_aligned_zeros(size_t size, size_t alignment) {
  struct tc_thread *thread = tc_this_thread();
  if (!is_recorded(thread))
    return memset(real_allocate(TC_MALLOC, size, alignment), 0, size);
  struct request request = request_for(TC_MALLOC, size);
  if (size >= LAZILY_ZEROED)
    request = (struct request){size, size, 0, UNCLASSED, TC_MALLOC, true};
  request.alignment = alignment;
  char *block = allocate(thread, &request);
  if (block && request.zeroed) {
    /* The journal may have saved the lines at its ends before the allocator cleared them. */
    write_zeros(block, TC_LINE);
    write_zeros(block + size - TC_LINE, TC_LINE);
  } else if (block) {
    write_zeros(block, size);
  }
  return block;
}

static bool could_be_block(const void *address) {
  if (tc_has_asan())
    return __sanitizer_get_ownership(address);
  /* The live side's mistakes reach the real allocator, which has its own checks. */
  const struct tc_thread *thread = tc_this_thread();
  bool is_static = thread->phase == TC_RUNNING_REPLAY &&
                   (tc_global_around((uintptr_t)address) || tc_is_read_only(address) ||
                    (address >= thread->frame && address < __libc_stack_end &&
                     (char *)__libc_stack_end - (char *)thread->frame < LARGEST_FILLED));
  return (uintptr_t)address % sizeof(void *) == 0 && !tc_is_on_stack(address) && !is_static;
}

/* The record of a block that this side holds; NULL if the comparison has ended over it. */
static struct tc_block *claim(struct tc_thread *thread, enum tc_allocator allocator,
                              void *address) {
  struct tc_block *block = tc_heap_find(&thread->heap, address);
  if (block && use_of(thread, block)->state == TC_BLOCK_FREED) {
    tc_fault("double free");
    return NULL;
  }
  if (block ? use_of(thread, block)->state != TC_BLOCK_HELD
            : thread->apart || !could_be_block(address)) {
    tc_fault("free of memory that is not a heap block");
    return NULL;
  }
  if (block && (block->allocator == TC_GENERATED_HOOK) != (allocator == TC_GENERATED_HOOK)) {
    tc_fault(TC_WRONG_ALLOCATOR);
    return NULL;
  }
  if (block)
    return block;
  size_t size = malloc_usable_size(address);
  struct tc_block_use held = {.size = size, .state = TC_BLOCK_HELD};
  return add(&thread->heap, (struct tc_block){.address = address,
                                              .capacity = size,
                                              .use = {held, held},
                                              .size_class = UNCLASSED,
                                              .allocator = allocator,
                                              .is_older = true});
}

__attribute__((noinline)) static void release_any(struct tc_thread *thread,
                                                  enum tc_allocator allocator, void *address) {
  if (tc_is_librarys_block(address)) {
    tc_hooks.libraries->release(address);
    return;
  }
  struct tc_block *block =
      address && is_recorded(thread) ? claim(thread, allocator, address) : NULL;
  if (!block) {
    if (address)
      real_release(allocator, address);
    return;
  }
  struct tc_heap *heap = &thread->heap;
  use_of(thread, block)->state = TC_BLOCK_FREED;
  if (thread->apart) {
    thread->apart->held_bytes[thread->side] -= use_of(thread, block)->size;
    heap->releases++;
  }
  if (block->is_older)
    use_of(thread, block)->site = tc_next_site(thread);
  if (tc_has_asan())
    __asan_poison_memory_region(address, block->capacity);
  if (!tc_has_asan() && block->size_class != UNCLASSED) {
    push(heap, &heap->recycled[allocator][block->size_class], block);
  } else if (!block->is_older && thread->phase == TC_RUNNING_LIVE) {
    heap->freed_bytes += block->capacity + sizeof *block;
    if (heap->freed_bytes > spare_bytes / 2)
      tc_give_up("frees more than %zu GiB that it allocated itself", spare_bytes / 2 >> 30);
  }
}

void tc_release(enum tc_allocator allocator, void *address) {
  struct tc_thread *thread = tc_this_thread();
  struct tc_block *block =
      allocator == TC_MALLOC && is_usual_run(thread) ? tc_heap_find(&thread->heap, address) : NULL;
  if (!block || block->size_class == UNCLASSED || use_of(thread, block)->state != TC_BLOCK_HELD) {
    release_any(thread, allocator, address);
    return;
  }
  use_of(thread, block)->state = TC_BLOCK_FREED;
  push(&thread->heap, &thread->heap.recycled[TC_MALLOC][block->size_class], block);
}

static void *take_over_from_library(void *address, size_t size) {
  size_t kept = tc_min(tc_hooks.libraries->size_of(address), size);
  char *moved = size ? tc_allocate(TC_MALLOC, size, 0) : NULL;
  if (moved) {
    tc_will_write(moved, kept);
    memcpy(moved, address, kept);
  }
  if (moved || !size)
    tc_hooks.libraries->release(address);
  return moved;
}

void *tc_reallocate(void *address, size_t size) {
  struct tc_thread *thread = tc_this_thread();
  if (!address)
    return tc_allocate(TC_MALLOC, size, 0);
  if (tc_is_librarys_block(address))
    return take_over_from_library(address, size);
  struct tc_block *block = is_recorded(thread) ? claim(thread, TC_MALLOC, address) : NULL;
  if (!block)
    return realloc(address, size);
  if (size == 0) {
    tc_release(TC_MALLOC, address);
    return NULL;
  }
  struct tc_block_use *use = use_of(thread, block);
  size_t kept = tc_min(use->size, size);
  if (!block->is_older && !block->is_zeroed && size <= block->capacity && !tc_has_asan()) {
    use->size = size;
    fill_if_asked(thread, block->address + kept, size - kept);
    return address;
  }
  /* An older block always moves: the other side still needs it as it was. */
  size_t carried = block->is_older ? kept : tc_min(use->carried, kept);
  char *moved = tc_allocate(TC_MALLOC, size, 0);
  if (!moved)
    return NULL;
  /* A real allocator mostly grows a block where it lies, so the copy may cost nothing. */
  const uint64_t least_bytes = thread->apart ? thread->apart->least_bytes : 0;
  tc_will_write(moved, kept);
  if (thread->apart)
    thread->apart->least_bytes = least_bytes;
  memcpy(moved, address, kept);
  if (is_recorded(thread))
    use_of(thread, tc_heap_find(&thread->heap, moved))->carried = carried;
  tc_release(TC_MALLOC, address);
  return moved;
}

size_t tc_usable_size(void *address) {
  struct tc_thread *thread = tc_this_thread();
  struct tc_heap *heap = &thread->heap;
  struct tc_block *block = is_recorded(thread) ? tc_heap_find(heap, address) : NULL;
  if (!block)
    return tc_is_librarys_block(address) ? tc_hooks.libraries->size_of(address)
                                         : malloc_usable_size(address);
  size_t size = is_spare(heap, address) ? block->capacity : malloc_usable_size(address);
  use_of(thread, block)->size = size; /* the program may now use all of it */
  return size;
}
