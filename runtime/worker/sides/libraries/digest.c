/* A hash of what the libraries hold for one side. It does not depend on where a block lies, nor on
 * the order of allocation: a pointer counts by what it leads to, one step deep. */
#include "core/registry.h"
#include "internal.h"

enum { WORD = sizeof(uintptr_t), LONGEST_LITERAL = 4096 };
enum place { SOME_ADDRESS = 1, DEAD_ADDRESS };

struct entry {
  uintptr_t address;
  const struct tc_library_block *block;
  uint64_t shallow_hash;
};

static struct tc_vector entries;

static bool is_on_stack(const struct tc_sides *sides, uintptr_t word) {
  return tc_range_has(tc_stack_of(sides->thread, TC_REPLAY_STACK), word);
}

static bool is_movable(const struct tc_sides *sides, uintptr_t word) {
  return tc_is_in_library_heap(word) || tc_range_has(tc_objects.program, word) ||
         is_on_stack(sides, word) || tc_block_around(sides, word);
}

static uintptr_t word_at(const void *start, size_t offset, size_t size) {
  uintptr_t word = 0;
  if (size - offset >= WORD)
    __builtin_memcpy(&word, (const char *)start + offset, WORD);
  else
    tc_copy(&word, (const char *)start + offset, size - offset);
  return word;
}

static uint64_t hash_shallowly(const struct tc_sides *sides, const void *start, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += WORD) {
    uintptr_t word = word_at(start, at, size);
    hash = tc_mix(hash, is_movable(sides, word) ? SOME_ADDRESS : word);
  }
  return hash;
}

/* A library may hold the only pointer to a side's buffer, so the contents are hashed. A block with
 * pointers in it is not: it is taken for an object of the project, whose layout may change. */
static uint64_t hash_of_sides_block(const struct tc_sides *sides, const struct tc_block *block,
                                    uintptr_t address) {
  if (!tc_is_held(block))
    return DEAD_ADDRESS;
  for (size_t at = 0; at + WORD <= block->capacity; at += WORD)
    if (is_movable(sides, word_at(block->address, at, block->capacity)))
      return SOME_ADDRESS;
  return hash_shallowly(sides, (void *)address,
                        (uintptr_t)block->address + block->capacity - address);
}

static uint64_t hash_in_program(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_entry *function = tc_functions_at((tc_code *)address);
  const struct tc_placed_global *placed = tc_global_around(address);
  if (function)
    return tc_mix_text(0, ((const struct tc_function *)function->record)->name);
  if (placed && placed->global->side[placed->side].is_constant)
    return hash_shallowly(sides, (void *)address,
                          placed->address + placed->global->side[placed->side].size - address);
  if (placed)
    return tc_mix_text(address - placed->address, placed->global->name);
  if (!tc_is_read_only((void *)address))
    return address;
  uint64_t hash = 0;
  for (const char *text = (char *)address; *text && text < (char *)address + LONGEST_LITERAL;
       text++)
    hash = tc_mix(hash, *text);
  return hash;
}

static uint64_t hash_of_word(const struct tc_sides *sides, uintptr_t word) {
  if (tc_is_in_library_heap(word)) {
    size_t count = tc_count_up_to(entries.items, entries.count, sizeof(struct entry), word);
    const struct entry *entry = count ? (struct entry *)entries.items + count - 1 : NULL;
    return entry && word - entry->address <= entry->block->size
               ? tc_mix(entry->shallow_hash, word - entry->address)
               : DEAD_ADDRESS;
  }
  const struct tc_block *block = tc_block_around(sides, word);
  if (block)
    return hash_of_sides_block(sides, block, word);
  if (is_on_stack(sides, word))
    return DEAD_ADDRESS;
  return tc_range_has(tc_objects.program, word) ? hash_in_program(sides, word) : word;
}

static uint64_t hash_deeply(const struct tc_sides *sides, const void *start, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += WORD)
    hash = tc_mix(hash, hash_of_word(sides, word_at(start, at, size)));
  return hash;
}

static void list_blocks(const struct tc_sides *sides, const struct tc_image_of_libraries *image) {
  entries.count = 0;
  for (const struct tc_library_block *block = NULL; (block = tc_next_library_block(image, block));)
    *(struct entry *)tc_push(&entries, sizeof(struct entry)) = (struct entry){
        (uintptr_t)tc_library_heap + ((const char *)(block + 1) - (char *)image->heap.items), block,
        hash_shallowly(sides, block + 1, block->size)};
}

uint64_t tc_digest_of(const struct tc_sides *sides, const struct tc_image_of_libraries *image,
                      const struct tc_image_of_libraries *initial) {
  list_blocks(sides, image);
  uint64_t digest = hash_deeply(sides, image->heap.items, offsetof(struct tc_library_heap, used));
  for (size_t i = 0; i < entries.count; i++) {
    const struct tc_library_block *block = ((struct entry *)entries.items)[i].block;
    digest += hash_deeply(sides, block + 1, block->size);
  }
  const uintptr_t *now = (const uintptr_t *)image->variables;
  const uintptr_t *before = (const uintptr_t *)initial->variables;
  for (size_t i = 0, count = tc_size_of_variables() / WORD; i < count; i++)
    if (now[i] != before[i])
      digest += tc_mix(i + 1, hash_of_word(sides, now[i]));
  return digest;
}
