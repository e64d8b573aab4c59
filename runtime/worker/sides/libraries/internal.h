/* What the files behind libraries.h share. */
#ifndef TWINCALL_WORKER_LIBRARIES_INTERNAL_H
#define TWINCALL_WORKER_LIBRARIES_INTERNAL_H

#include "libraries.h"

#include <link.h>

static inline bool tc_range_has(struct tc_range range, uintptr_t address) {
  return address - range.start < range.size;
}

/* objects.c: the shared objects of the process. */
struct tc_shared_object {
  uintptr_t base;
  struct tc_range extent;
  const Elf64_Sym *symbols;
  const char *names;
  struct tc_range relocations[2]; /* of data, and of calls */
  struct tc_range variables;      /* from its first import to the end of its writable segment */
  struct tc_range thread_locals;
};

struct tc_objects {
  struct tc_range program, libc, loader;
  struct tc_vector libraries; /* with libc, and without the loader and the unwinder */
};
extern TC_HIDDEN struct tc_objects tc_objects;

void tc_list_objects(void);
bool tc_is_library_code(uintptr_t address);

/* Points each function that a library imports at choose(name). If that is NULL, the import
 * stays. */
void tc_rebind_imports(tc_code *(*choose)(const char *name));

/* binding.c */
tc_code *tc_binding_for_libraries(const char *name);
tc_code *tc_library_function(tc_code *function, const char *name); /* as the hook in core/hooks.h */

/* images.c: copies of the libraries' state. */
struct tc_image_of_libraries {
  char *variables;
  struct tc_vector heap; /* of bytes */
};
void tc_list_variables(void);
size_t tc_size_of_variables(void);
void tc_save_variables(struct tc_image_of_libraries *image);
void tc_load_variables(const struct tc_image_of_libraries *image);
char *tc_saved_variable(const struct tc_image_of_libraries *image, uintptr_t address,
                        size_t size); /* or NULL */

/* heap.c. The heap's header also holds the side's signal actions, signal mask and rounding mode. */
enum { TC_LIST_COUNT = 66 };
struct tc_signal_action {
  uintptr_t handler, flags, restorer, mask;
};
struct tc_library_heap {
  struct tc_signal_action actions[NSIG];
  uint64_t blocked_signals;
  uint64_t rounding;
  _Alignas(16) uint32_t used; /* bytes, this struct included */
  uint32_t free_lists[TC_LIST_COUNT];
};
struct tc_library_block {
  uint32_t size;
  uint32_t capacity;
  uint32_t state;
  uint32_t next_free;
};
extern TC_HIDDEN struct tc_library_heap *tc_library_heap;

void tc_map_library_heap(void);
void tc_save_heap(struct tc_image_of_libraries *image);
void tc_load_heap(const struct tc_image_of_libraries *image);
void *tc_library_allocate(size_t size, size_t alignment); /* zeroed */
void *tc_library_reallocate(void *address, size_t size);
void tc_library_release(void *address);
size_t tc_library_block_size(const void *address);
bool tc_starts_library_block(const void *address);

/* The next allocated block of a saved heap after `block`; the first if `block` is NULL. */
const struct tc_library_block *tc_next_library_block(const struct tc_image_of_libraries *image,
                                                     const struct tc_library_block *block);

/* traps.c */
bool tc_set_traps(void); /* false if the kernel lacks syscall user dispatch */
void tc_arm_traps(bool is_armed);

/* writes.c */
void tc_remember_variables(const struct tc_sides *sides);
void tc_note_handed_block(const struct tc_sides *sides, uintptr_t address);
bool tc_announce_library_writes(const struct tc_sides *sides,
                                enum tc_side side); /* false if one went past a block */
void tc_undo_library_writes(const struct tc_sides *sides);

/* digest.c */
uint64_t tc_digest_of(const struct tc_sides *sides, const struct tc_image_of_libraries *image,
                      const struct tc_image_of_libraries *initial);

#endif
