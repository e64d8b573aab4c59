/* The part of the comparison that follows pointers from one object to the next.
 *
 * C does not say how much lies behind a pointer. So each pointer first accounts for one object, or
 * one string. Only when no pointer is left does the rest of a block count as more of the same, and
 * what still has no type then is compared as bytes. */
#include "pairs.h"

#include "core/registry.h"

#include <string.h>

enum { LONGEST_LITERAL = 1 << 20 };

struct task {
  uint32_t pair; /* index plus one; 0 for constants, which are compared by value alone */
  uintptr_t at[TC_SIDES];
  const struct tc_type *type[TC_SIDES];
  size_t room;
  const struct tc_path *path;
};

static struct tc_pair *pair_at(const struct tc_walk *walk, size_t index) {
  return ((struct tc_pair **)walk->pairs.items)[index];
}

bool tc_walk_is_paired(const struct tc_walk *walk, enum tc_side side, uintptr_t block) {
  return tc_table_get(&walk->paired[side], block) || tc_table_get(&walk->split[side], block);
}

static void queue(struct tc_walk *walk, struct task task) {
  *(struct task *)tc_walk_push(walk, &walk->tasks, sizeof task) = task;
}

/* The part of a block that is compared, where the new side's header is `shift` bytes longer. */
static struct tc_region without_header(struct tc_region block, enum tc_side side, ptrdiff_t shift) {
  const ptrdiff_t surplus = side == TC_NEW ? shift : -shift;
  const size_t cut = surplus > 0 ? surplus : 0;
  block.start += cut;
  block.size -= cut;
  block.carried -= tc_min(block.carried, cut);
  return block;
}

/* Returns the pair's index plus one, or 0 if either block is already paired in another way. */
static uint32_t pair_up(struct tc_walk *walk, const struct tc_region block[TC_SIDES],
                        ptrdiff_t shift) {
  uint32_t old = tc_table_get(&walk->paired[TC_OLD], block[TC_OLD].start);
  uint32_t new = tc_table_get(&walk->paired[TC_NEW], block[TC_NEW].start);
  if (old || new)
    return old == new && shift == pair_at(walk, old - 1)->shift ? old : 0;
  struct tc_pair *pair = tc_walk_take(walk, sizeof *pair);
  *pair = (struct tc_pair){.block = {without_header(block[TC_OLD], TC_OLD, shift),
                                     without_header(block[TC_NEW], TC_NEW, shift)},
                           .shift = shift,
                           .lowest = SIZE_MAX};
  pair->size = tc_min(pair->block[TC_OLD].size, pair->block[TC_NEW].size);
  pair->covered = tc_walk_take(walk, pair->size / 8 + 1);
  *(struct tc_pair **)tc_walk_push(walk, &walk->pairs, sizeof(void *)) = pair;
  for (int side = 0; side < TC_SIDES; side++)
    tc_walk_put(walk, &walk->paired[side], block[side].start, walk->pairs.count);
  return walk->pairs.count;
}

bool tc_is_covered(const struct tc_pair *pair, size_t offset) {
  return pair->covered[offset / 8] >> offset % 8 & 1;
}

size_t tc_end_of_run(const struct tc_pair *pair, size_t offset, bool is_covered) {
  const uint8_t whole = is_covered ? UINT8_MAX : 0;
  while (offset < pair->size && tc_is_covered(pair, offset) == is_covered)
    offset += offset % 8 == 0 && pair->covered[offset / 8] == whole ? 8 : 1;
  return tc_min(offset, pair->size);
}

void tc_cover(struct tc_pair *pair, size_t offset, size_t size) {
  for (size_t end = tc_min(offset + size, pair->size), bits; offset < end; offset += bits) {
    bits = tc_min(8 - offset % 8, end - offset);
    pair->covered[offset / 8] |= ((1u << bits) - 1) << offset % 8;
  }
}

static void queue_by_value(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                           const struct tc_type *const type[TC_SIDES], size_t room,
                           const struct tc_path *path) {
  uint64_t key = tc_mix(value[TC_OLD], value[TC_NEW]);
  if (tc_table_get(&walk->constants, key))
    return;
  tc_walk_put(walk, &walk->constants, key, 1);
  bool is_typed = tc_has_layout(type[TC_OLD]) && tc_has_layout(type[TC_NEW]);
  queue(walk, (struct task){0,
                            {value[TC_OLD], value[TC_NEW]},
                            {is_typed ? type[TC_OLD] : NULL, is_typed ? type[TC_NEW] : NULL},
                            room,
                            tc_walk_keep(walk, path)});
}

/* How many blocks hold the data is no difference. One side may allocate a name apart, and the other
 * put it after its struct in the same block; the same goes for the rows of a matrix. So where one
 * pointer starts a block and the other leads into a larger one, the contents are compared. */
static bool agree_across_split(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                               const struct tc_region block[TC_SIDES],
                               const struct tc_type *const type[TC_SIDES],
                               const struct tc_path *path) {
  enum tc_side own = value[TC_OLD] == block[TC_OLD].start ? TC_OLD : TC_NEW;
  uint32_t larger = tc_table_get(&walk->paired[!own], block[!own].start);
  if (value[own] != block[own].start || !tc_has_layout(type[TC_OLD]) ||
      !tc_has_layout(type[TC_NEW]) || block[own].size >= block[!own].size ||
      tc_table_get(&walk->paired[own], block[own].start) || !larger)
    return false;
  /* Not if the larger block's counterpart has that part too. Then one side points into it and the
   * other at a copy, which a write through the pointer would show. */
  if (value[!own] - block[!own].start < pair_at(walk, larger - 1)->size)
    return false;
  for (int side = 0; side < TC_SIDES; side++)
    tc_walk_put(walk, &walk->split[side], block[side].start, 1);
  size_t room = tc_min(block[own].size, block[!own].start + block[!own].size - value[!own]);
  queue_by_value(walk, value, type, room, path);
  return room >= type[TC_NEW]->size;
}

/* A pointer may lead to a member, such as the list node inside an item. If exactly one struct type
 * has that member there and the size of the block, it takes the place of `type`. */
static bool widen_to_block(const struct tc_region block[TC_SIDES], size_t offset,
                           const struct tc_type *type[TC_SIDES]) {
  const struct tc_type *outer[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    bool has_more = tc_has_layout(type[side]) && type[side]->kind == TC_STRUCT &&
                    block[side].size > type[side]->size;
    outer[side] = has_more ? tc_enclosing_struct(type[side], offset, block[side].size, side) : NULL;
    if (!outer[side])
      return false;
  }
  type[TC_OLD] = outer[TC_OLD];
  type[TC_NEW] = outer[TC_NEW];
  return true;
}

/* A caller may pass what it is handed to free(), unless the project has a function for that. */
static bool may_go_to_free(const struct tc_walk *walk, const struct tc_type *type,
                           const struct tc_path *path) {
  const bool is_handed_out =
      path->step == TC_ROOT || (path->step == TC_POINTEE && path->parent->step == TC_ROOT);
  return is_handed_out && !(walk->has_destructor && type && walk->has_destructor(type));
}

/* Whether the offsets differ only since the project's allocator keeps more or fewer words before a
 * block. Both pointers then have as many bytes after them. */
static bool differ_by_header(const struct tc_walk *walk, const struct tc_region block[TC_SIDES],
                             const size_t offset[TC_SIDES], const struct tc_type *type,
                             const struct tc_path *path) {
  const uint32_t known = tc_table_get(&walk->paired[TC_OLD], block[TC_OLD].start);
  if (known || tc_table_get(&walk->paired[TC_NEW], block[TC_NEW].start))
    return known && pair_at(walk, known - 1)->shift;
  return offset[TC_OLD] % sizeof(void *) == 0 && offset[TC_NEW] % sizeof(void *) == 0 &&
         block[TC_OLD].size - offset[TC_OLD] == block[TC_NEW].size - offset[TC_NEW] &&
         offset[TC_OLD] < block[TC_OLD].size &&
         (offset[TC_OLD] > 0 || !may_go_to_free(walk, type, path));
}

static bool blocks_agree(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                         const struct tc_region whole[TC_SIDES],
                         const struct tc_type *type[TC_SIDES], const struct tc_path *path) {
  const size_t offsets[TC_SIDES] = {value[TC_OLD] - whole[TC_OLD].start,
                                    value[TC_NEW] - whole[TC_NEW].start};
  const ptrdiff_t shift = (ptrdiff_t)(offsets[TC_NEW] - offsets[TC_OLD]);
  if (shift && !differ_by_header(walk, whole, offsets, type[TC_NEW], path))
    return agree_across_split(walk, value, whole, type, path);
  uint32_t position = pair_up(walk, whole, shift);
  if (!position)
    return false;
  struct tc_pair *pair = pair_at(walk, position - 1);
  const struct tc_region *block = shift ? pair->block : whole;
  size_t offset = value[TC_NEW] - block[TC_NEW].start;
  offset = widen_to_block(block, offset, type) ? 0 : offset;
  pair->lowest = tc_min(pair->lowest, offset);
  bool is_typed = tc_has_layout(type[TC_OLD]) && tc_has_layout(type[TC_NEW]);
  bool says_more =
      is_typed && offset < pair->size && (!pair->type[TC_NEW] || offset < pair->offset);
  if (!pair->path || says_more) {
    pair->path = tc_walk_keep(walk, path);
    pair->offset = offset;
    pair->type[TC_OLD] = says_more ? type[TC_OLD] : NULL;
    pair->type[TC_NEW] = says_more ? type[TC_NEW] : NULL;
  }
  if (!is_typed || offset >= pair->size)
    return true;
  /* Where the layouts differ, so may the sizes; each side's object must fit its own block. */
  size_t room =
      type[TC_OLD]->size == type[TC_NEW]->size ? pair->size - offset : block[TC_NEW].size - offset;
  size_t last = tc_min(offset + type[TC_NEW]->size, pair->size) - 1;
  if (!tc_is_covered(pair, offset) || !tc_is_covered(pair, last)) {
    tc_cover(pair, offset, type[TC_NEW]->size);
    queue(walk, (struct task){position,
                              {block[TC_OLD].start + offset, block[TC_NEW].start + offset},
                              {type[TC_OLD], type[TC_NEW]},
                              room,
                              tc_walk_keep(walk, path)});
  }
  return true;
}

static size_t size_of_wide_string(struct tc_walk *walk, uintptr_t address, size_t each) {
  struct tc_sample letter = {.bytes = {1}};
  size_t size = 0;
  for (; size < LONGEST_LITERAL && tc_any_set(letter.bytes, each); size += each)
    walk->world->read(walk->world, TC_OLD, address + size, each, &letter);
  return size;
}

/* How many bytes to compare behind two pointers into constant data; 0 means up to a terminator. A
 * pointer to the start of a table of numbers stands for all of it, and any other for one entry. */
static size_t extent_of_constants(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                                  const struct tc_region region[TC_SIDES],
                                  const struct tc_type *type) {
  bool at_start = value[TC_OLD] == region[TC_OLD].start && value[TC_NEW] == region[TC_NEW].start;
  bool is_whole = at_start && region[TC_OLD].size == region[TC_NEW].size && region[TC_NEW].size;
  if (is_whole && (!tc_has_layout(type) || (type->kind != TC_STRUCT && !tc_is_char(type))))
    return region[TC_NEW].size;
  /* A region without a size is a literal, so with these types it is one such as L"abc". */
  if (!region[TC_OLD].size && !region[TC_NEW].size && tc_has_layout(type) && tc_is_integer(type) &&
      (type->size == 2 || type->size == 4))
    return size_of_wide_string(walk, value[TC_OLD], type->size);
  return tc_has_layout(type) && !tc_is_char(type) ? type->size : 0;
}

/* Each side has its own vtable and type_info (_ZT...) for a C++ class. They count as the same
 * variable if their symbols are equal. */
struct tc_region tc_region_of_global(const struct tc_placed_global *placed, bool is_in_both) {
  const struct tc_global *global = placed->global;
  bool is_class = strncmp(global->symbol, "_ZT", strlen("_ZT")) == 0;
  return (struct tc_region){.kind = is_in_both || is_class ? TC_NAMED : TC_PRIVATE,
                            .start = placed->address,
                            .size = global->side[placed->side].size,
                            .name = is_class ? global->symbol : global->name,
                            .identity =
                                is_class ? tc_mix_text(0, global->symbol) : (uintptr_t)global};
}

static bool is_block(enum tc_region_kind kind) {
  return kind == TC_FRESH || kind == TC_OUTLIVED;
}

static bool is_static(enum tc_region_kind kind) {
  return kind == TC_NAMED || kind == TC_PRIVATE;
}

/* Whether two addresses are those of one function that the patch moved to another file. It then has
 * two records with one name, and the old one has no new side. */
static bool name_one_function(const uintptr_t value[TC_SIDES]) {
  const struct tc_entry *old = tc_functions_at((tc_code *)value[TC_OLD]);
  const struct tc_entry *new = tc_functions_at((tc_code *)value[TC_NEW]);
  const struct tc_function *before = old ? old->record : NULL;
  return old && new && !before->clone[TC_NEW] &&
         strcmp(before->name, ((const struct tc_function *)new->record)->name) == 0;
}

static void find_regions(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                         struct tc_region region[TC_SIDES]) {
  for (int side = 0; side < TC_SIDES; side++)
    region[side] =
        walk->world->region_of(walk->world, side, value[side], value[TC_OLD] != value[TC_NEW]);
}

static bool is_private(const struct tc_type *type) {
  return type && type->flags & TC_IS_PRIVATE;
}

/* Whether either pointer leads to a public struct that is a member of a private one, as with
 * `struct impl { struct base base; ... }`. The rest of that block is then private too. */
static bool has_private_surroundings(const uintptr_t value[TC_SIDES],
                                     const struct tc_region block[TC_SIDES],
                                     const struct tc_type *const type[TC_SIDES]) {
  for (int side = 0; side < TC_SIDES; side++)
    if (is_block(block[side].kind) && tc_has_layout(type[side]) && type[side]->kind == TC_STRUCT &&
        block[side].size > type[side]->size &&
        is_private(tc_enclosing_struct(type[side], value[side] - block[side].start,
                                       block[side].size, side)))
      return true;
  return false;
}

static bool agree_by_other_approach(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                                    const struct tc_region region[TC_SIDES],
                                    const struct tc_type *const type[TC_SIDES],
                                    const struct tc_path *path) {
  bool hides_private = walk->skips_private && !path->is_callers;
  if (hides_private && (is_private(type[TC_OLD]) || is_private(type[TC_NEW])))
    return true;
  bool is_typed = tc_has_layout(type[TC_NEW]);
  size_t extent = is_typed && !tc_is_char(type[TC_NEW]) ? type[TC_NEW]->size : 0;
  enum tc_approach approach = walk->approach(walk, value, type[TC_NEW], path, &extent);
  if (approach == TC_BY_PLACE && hides_private && has_private_surroundings(value, region, type))
    approach = TC_BY_VALUE;
  if (approach == TC_BY_VALUE && (extent || tc_is_char(type[TC_NEW])))
    queue_by_value(walk, value, type, extent, path);
  return approach != TC_BY_PLACE;
}

bool tc_pointers_agree(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                       const struct tc_type *const pointee[TC_SIDES], const struct tc_path *path) {
  if (!value[TC_OLD] || !value[TC_NEW])
    return value[TC_OLD] == value[TC_NEW];
  struct tc_region region[TC_SIDES];
  find_regions(walk, value, region);
  enum tc_region_kind old = region[TC_OLD].kind;
  enum tc_region_kind new = region[TC_NEW].kind;
  const struct tc_type *type[TC_SIDES] = {tc_complete_type(pointee[TC_OLD], TC_OLD),
                                          tc_complete_type(pointee[TC_NEW], TC_NEW)};
  if (old == TC_DEAD)
    return true; /* nothing can depend on where a dangling pointer pointed */
  if (walk->approach && new != TC_DEAD && agree_by_other_approach(walk, value, region, type, path))
    return true;
  if (is_block(old) && is_block(new) && (old == TC_FRESH || new == TC_FRESH))
    return blocks_agree(walk, value, region, type, path);
  if (is_block(old) || new == TC_FRESH)
    return false;
  if (value[TC_OLD] == value[TC_NEW])
    return true;
  if (old == TC_NAMED && new == TC_NAMED)
    return region[TC_OLD].identity == region[TC_NEW].identity &&
           value[TC_OLD] - region[TC_OLD].start == value[TC_NEW] - region[TC_NEW].start;
  if (!is_static(old) || !is_static(new))
    return name_one_function(value);
  queue_by_value(walk, value, type, extent_of_constants(walk, value, region, type[TC_NEW]), path);
  return true;
}

bool tc_are_movable_pointers(struct tc_walk *walk, uintptr_t value[TC_SIDES]) {
  const uintptr_t address[TC_SIDES] = {value[TC_OLD] & TC_ADDRESS_BITS,
                                       value[TC_NEW] & TC_ADDRESS_BITS};
  if ((value[TC_OLD] ^ value[TC_NEW]) & ~TC_ADDRESS_BITS || address[TC_OLD] < TC_LOWEST_ADDRESS ||
      address[TC_NEW] < TC_LOWEST_ADDRESS)
    return false;
  struct tc_region region[TC_SIDES];
  find_regions(walk, address, region);
  if ((region[TC_OLD].kind == TC_ELSEWHERE || region[TC_NEW].kind == TC_ELSEWHERE) &&
      (address[TC_OLD] == address[TC_NEW] || !name_one_function(address)))
    return false;
  value[TC_OLD] = address[TC_OLD];
  value[TC_NEW] = address[TC_NEW];
  return true;
}

void tc_walk_pair_blocks(struct tc_walk *walk, uintptr_t address, const struct tc_path *path) {
  tc_pointers_agree(walk, (uintptr_t[]){address, address}, (const struct tc_type *[]){NULL, NULL},
                    path);
}

void tc_walk_assume_equal(struct tc_walk *walk, const uintptr_t value[TC_SIDES]) {
  struct tc_region block[TC_SIDES];
  find_regions(walk, value, block);
  if (!is_block(block[TC_OLD].kind) || !is_block(block[TC_NEW].kind))
    return;
  block[TC_OLD].size = block[TC_NEW].size = 0;
  pair_up(walk, block, 0);
}

size_t tc_length_of_string(struct tc_walk *walk, uintptr_t address, size_t room) {
  for (size_t length = 0; length < room;) {
    struct tc_sample sample;
    size_t size = tc_min(TC_LINE, room - length);
    walk->world->read(walk->world, TC_OLD, address + length, size, &sample);
    for (size_t i = 0; i < size; i++, length++)
      if (!sample.bytes[i] || sample.unknown[i])
        return length + 1;
  }
  return room;
}

static struct tc_subject subject_of(const struct task *task, size_t index, size_t room) {
  struct tc_subject subject = {.room = room, .to = room, .path = task->path};
  for (int side = 0; side < TC_SIDES; side++) {
    subject.type[side] = task->type[side];
    subject.at[side] = task->at[side] + (index ? index * task->type[side]->size : 0);
  }
  return subject;
}

static void compare_element(struct tc_walk *walk, const struct task *task, size_t index,
                            size_t room) {
  struct tc_path path = tc_path_pointee(task->path, task->type[TC_NEW], (int64_t)index);
  struct tc_subject subject = subject_of(task, index, room);
  subject.path = &path;
  tc_walk_compare(walk, &subject);
}

static void run_task(struct tc_walk *walk, const struct task *task) {
  struct tc_pair *pair = task->pair ? pair_at(walk, task->pair - 1) : NULL;
  const struct tc_type *type = task->type[TC_NEW];
  size_t offset = pair ? task->at[TC_NEW] - pair->block[TC_NEW].start : 0;
  walk->inside = pair;
  if (tc_is_char(type) || !type) {
    size_t size =
        type || !task->room
            ? tc_length_of_string(walk, task->at[TC_OLD], task->room ? task->room : LONGEST_LITERAL)
            : task->room;
    struct tc_subject string = subject_of(task, 0, task->room ? task->room : LONGEST_LITERAL);
    string.to = size;
    tc_compare_bytes(walk, &string, type ? TC_POINTED_BYTES : TC_RAW_BYTES, 0);
    if (pair)
      tc_cover(pair, offset, size);
  } else if (pair) {
    size_t room = tc_has_open_end(type) ? task->room : tc_min(task->room, type->size);
    tc_cover(pair, offset, room);
    compare_element(walk, task, 0, room);
  } else {
    for (size_t i = 0; (i + 1) * type->size <= task->room; i++)
      compare_element(walk, task, i, type->size);
  }
  walk->inside = NULL;
}

void tc_walk_drain(struct tc_walk *walk) {
  for (;;) {
    if (walk->tasks_done < walk->tasks.count) {
      struct task task = ((struct task *)walk->tasks.items)[walk->tasks_done++];
      run_task(walk, &task);
    } else if (walk->pairs_extended < walk->pairs.count) {
      tc_extend(walk, pair_at(walk, walk->pairs_extended++));
    } else if (walk->pairs_done < walk->pairs.count) {
      tc_compare_remainder(walk, pair_at(walk, walk->pairs_done++));
    } else {
      return;
    }
  }
}
