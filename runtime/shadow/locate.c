/* Gives a name and a type to memory that was there before the call.
 *
 * The journal knows only addresses. A global is found by its address. Anything else is searched
 * for, breadth first, along typed pointers from the arguments and then from the globals; the search
 * ends as soon as every suspect is placed. What it cannot place is compared as bytes. */
#include "core/registry.h"
#include "support/asan.h"
#include "view.h"

#include <errno.h>
#include <malloc.h>

enum { WORD = sizeof(uintptr_t), MOST_POINTERS = 1 << 22, FARTHEST_ON_STACK = 8 << 20 };

/* Exact objects come first. The rest of a heap block is only guessed to be more of the same, and
 * what is ignored may claim only memory that nothing else leads to. */
enum queue { EXACT, GUESSED, IGNORED, QUEUES };

struct object {
  uintptr_t address;
  const struct tc_type *type;
  size_t first;
  size_t count; /* elements; 0 for a variable itself */
  size_t room;
  const struct tc_path *path; /* of the pointer to it, or of the variable */
};

struct search {
  struct tc_workspace *work;
  struct tc_suspect *suspects;
  size_t unplaced;
  size_t unnamed_blocks;
  size_t pointers_left;
  size_t done[QUEUES];
  bool is_ignoring;
};

static bool is_over(const struct search *search) {
  return (search->unplaced == 0 && search->unnamed_blocks == 0) || search->pointers_left == 0;
}

static size_t first_suspect_from(const struct search *search, uintptr_t address) {
  return tc_count_up_to(search->suspects, search->work->suspects.count, sizeof *search->suspects,
                        address / WORD * WORD - 1);
}

/* Hands over the suspect bytes in [start, start + size), as offsets from start. */
static bool take_bytes(struct search *search, struct tc_suspect *suspect, uintptr_t start,
                       size_t size, struct tc_subject *subject) {
  uint64_t taken = 0;
  for (unsigned i = 0; i < WORD; i++)
    taken |= (uint64_t)(suspect->word + i - start < size) << i;
  taken &= suspect->bytes;
  if (!taken)
    return false;
  subject->from = suspect->word + __builtin_ctzll(taken) - start;
  subject->to = suspect->word + 64 - __builtin_clzll(taken) - start;
  suspect->bytes &= ~taken;
  search->unplaced -= suspect->bytes == 0;
  return true;
}

static void compare_part(struct search *search, const struct object *object,
                         struct tc_subject subject) {
  struct tc_walk *walk = &search->work->walk;
  const struct tc_type *type = object->type;
  subject.at[TC_OLD] = subject.at[TC_NEW] = object->address;
  subject.type[TC_OLD] = subject.type[TC_NEW] = tc_has_layout(type) ? type : NULL;
  subject.room = object->room;
  subject.path = object->path;
  if (object->count == 0 && type) {
    subject.type[TC_OLD] = subject.type[TC_NEW] = type;
    tc_walk_compare(walk, &subject);
  } else {
    tc_walk_compare_pointees(walk, &subject, object->count == 1);
  }
}

static void place_suspects_in(struct search *search, const struct object *object) {
  for (size_t i = first_suspect_from(search, object->address);
       i < search->work->suspects.count &&
       search->suspects[i].word < object->address + object->room;
       i++) {
    struct tc_subject subject = {0};
    uintptr_t word = search->suspects[i].word;
    if (!take_bytes(search, &search->suspects[i], object->address, object->room, &subject))
      continue;
    if (search->is_ignoring)
      tc_walk_pass_over(&search->work->walk, word, word, WORD);
    else
      compare_part(search, object, subject);
  }
}

/* The size of the block that glibc's malloc would have at this address, or 0 if the words around
 * it say that it has none. */
static size_t block_size_at(struct tc_workspace *work, uintptr_t address) {
  enum { FLAGS = 7, MAPPED = 2, PREVIOUS_IN_USE = 1, SMALLEST = 32, PAGE = 4096 };
  if (tc_has_asan())
    return __sanitizer_get_ownership((void *)address) ? malloc_usable_size((void *)address) : 0;
  if (address % (2 * WORD) || address - work->live_stack.start < work->live_stack.size ||
      !tc_can_read(&work->readable_page, address - WORD, WORD) || tc_global_around(address))
    return 0;
  size_t header = ((const size_t *)address)[-1];
  size_t size = header & ~(size_t)FLAGS;
  if (size < SMALLEST || size % (2 * WORD) ||
      !tc_can_read(&work->readable_page, address + size - 3 * WORD, WORD))
    return 0;
  if (header & MAPPED)
    return (address - 2 * WORD + size) % PAGE == 0 ? size - 2 * WORD : 0;
  if (!tc_can_read(&work->readable_page, address + size - WORD, WORD))
    return 0;
  size_t next = *(const size_t *)(address + size - WORD);
  return next & PREVIOUS_IN_USE && next >= 2 * WORD && !(next & WORD) && !(next >> 40) ? size - WORD
                                                                                       : 0;
}

static void enqueue(struct search *search, enum queue queue, struct object object) {
  struct tc_walk *walk = &search->work->walk;
  object.path = tc_walk_keep(walk, object.path);
  *(struct object *)tc_walk_push(walk, &search->work->queues[queue], sizeof object) = object;
}

static void offer_as_neighbour(struct search *search, const struct object *object) {
  size_t next = first_suspect_from(search, object->address);
  struct tc_suspect *suspect = next < search->work->suspects.count ? &search->suspects[next] : NULL;
  if (suspect &&
      (object->address > suspect->neighbour ||
       (object->address == suspect->neighbour && !tc_has_layout(suspect->neighbour_type)))) {
    suspect->neighbour = object->address;
    suspect->neighbour_type = object->type;
    suspect->neighbour_path = object->path;
    suspect->neighbour_is_ignored = search->is_ignoring;
  }
}

static void note_pointer_to_block(struct search *search, struct tc_listed_block *listed,
                                  const struct tc_path *path, bool dangles) {
  bool freed_by_old = !tc_holds(listed, TC_OLD);
  if (!listed->block->is_older || freed_by_old == !tc_holds(listed, TC_NEW) || listed->path ||
      search->is_ignoring || (!freed_by_old && !dangles))
    return;
  listed->path = tc_walk_keep(&search->work->walk, path);
  search->unnamed_blocks -= search->unnamed_blocks > 0;
}

/* An object may have been reachable only before the call, or only on one side. */
static void follow_pointer(struct search *search, uintptr_t at, const struct tc_type *pointee,
                           const struct tc_path *path, bool is_ignored) {
  struct tc_workspace *work = search->work;
  const struct tc_listed_block *holder = tc_view_block(work, at);
  pointee = tc_complete_type(pointee, TC_NEW);
  search->pointers_left -= search->pointers_left > 0;
  int views = tc_journal_find(&work->thread->journal, at) ? TC_BEFORE + 1 : 1;
  for (int i = 0; i < views; i++) {
    int view = (TC_NEW + i) % (TC_BEFORE + 1);
    uintptr_t value = tc_view_word(work, view, at);
    struct tc_listed_block *listed = tc_view_block(work, value);
    if (listed && !is_ignored)
      note_pointer_to_block(search, listed, path,
                            view == TC_NEW && (!holder || tc_holds(holder, TC_NEW)));
    uint64_t key = tc_mix(value, (uintptr_t)pointee ^ is_ignored);
    if (!value || (listed && !listed->block->is_older) || tc_table_get(&work->visited, key) ||
        (pointee && pointee->kind == TC_FUNCTION) || tc_view_is_dead_stack(work, value) ||
        !tc_can_read(&work->readable_page, value, 1))
      continue;
    tc_walk_put(&work->walk, &work->visited, key, 1);
    enqueue(search, is_ignored ? IGNORED : EXACT,
            (struct object){value, pointee, 0, 1,
                            pointee && tc_has_layout(pointee) ? pointee->size : 0, path});
  }
}

static void scan(struct search *search, uintptr_t at, const struct tc_type *type, size_t room,
                 const struct tc_path *path, bool is_ignored) {
  if (!type || !(type->flags & TC_HOLDS_POINTERS))
    return;
  if (type->kind == TC_POINTER) {
    if (room >= WORD)
      follow_pointer(search, at, tc_target_of(type), path, is_ignored);
  } else if (type->kind == TC_ARRAY) {
    const struct tc_type *element = tc_target_of(type);
    for (size_t i = 0; element->size && (i + 1) * element->size <= room && !is_over(search); i++) {
      struct tc_path step = tc_path_element(path, (int64_t)i);
      scan(search, at + i * element->size, element, element->size, &step, is_ignored);
    }
  } else {
    for (uint32_t i = 0; i < type->member_count; i++) {
      const struct tc_member *member = &tc_members_of(type)[i];
      const struct tc_type *part = tc_type_of(member);
      struct tc_path step = tc_path_field(path, tc_name_at(&member->name));
      /* Which member of a union is in use is not known, so what it points to has no type. */
      if (type->kind == TC_UNION && part && part->kind == TC_POINTER)
        follow_pointer(search, at, NULL, &step, is_ignored);
      else if (type->kind == TC_STRUCT && part && (size_t)member->position / 8 < room)
        scan(search, at + member->position / 8, part, tc_room_of_member(type, i, room), &step,
             is_ignored || member->flags & TC_MEMBER_IGNORED);
    }
  }
}

static void visit_pointee(struct search *search, const struct object *object) {
  place_suspects_in(search, object);
  const struct tc_type *type = object->type;
  bool has_pointers = tc_has_layout(type) && type->flags & TC_HOLDS_POINTERS;
  for (size_t i = object->first; has_pointers && i < object->count && !is_over(search); i++) {
    struct tc_path step = tc_path_pointee(object->path, type, (int64_t)i);
    scan(search, object->address + i * type->size, type,
         object->count == 1 ? object->room : type->size, &step, search->is_ignoring);
  }
}

static void guess_rest_of_block(struct search *search, struct object object) {
  enum { MALLOC_ROUNDING = 24 };
  const struct tc_type *type = object.type;
  size_t size = block_size_at(search->work, object.address);
  if (size <= object.room)
    return;
  object.room = size;
  if (tc_has_layout(type) && !tc_has_open_end(type)) {
    object.first = 1;
    object.count = size / type->size;
    object.room = object.count * type->size;
    if (object.count == 1 || size % type->size >= MALLOC_ROUNDING)
      return;
  }
  /* Bytes of no type come last, since a typed pointer into the block would say more. */
  if (tc_has_layout(type))
    enqueue(search, search->is_ignoring ? IGNORED : GUESSED, object);
}

static void run_queue(struct search *search, enum queue last) {
  for (enum queue queue = EXACT; queue <= last && !is_over(search);) {
    struct tc_vector *objects = &search->work->queues[queue];
    if (search->done[queue] == objects->count) {
      queue++;
      continue;
    }
    struct object object = ((struct object *)objects->items)[search->done[queue]++];
    search->is_ignoring = queue == IGNORED;
    if (object.count == 0) {
      scan(search, object.address, object.type, object.room, object.path, search->is_ignoring);
    } else {
      visit_pointee(search, &object);
      if (object.first == 0 &&
          object.room == (tc_has_layout(object.type) ? object.type->size : 0)) {
        offer_as_neighbour(search, &object);
        guess_rest_of_block(search, object);
      }
    }
    queue = EXACT;
  }
  search->is_ignoring = false;
}

static bool is_ignored_global(const struct tc_global *global) {
  return global->flags & TC_GLOBAL_IGNORED || !tc_old_revision_has(global);
}

static struct object object_of_global(const struct tc_global *global, const struct tc_path *path) {
  return (struct object){.address = (uintptr_t)tc_address_of(global, TC_NEW),
                         .type = global->side[TC_NEW].type,
                         .room = global->side[TC_NEW].size,
                         .path = path};
}

static void place_in_global(struct search *search, const struct tc_global *global) {
  struct tc_path path = tc_path_root(global->name, TC_KIND_STATE);
  struct object object = object_of_global(global, &path);
  search->is_ignoring = is_ignored_global(global);
  place_suspects_in(search, &object);
  search->is_ignoring = false;
}

static void place_in_globals(struct search *search) {
  for (size_t i = 0; i < search->work->suspects.count; i++) {
    for (unsigned byte = 0; byte < WORD; byte++) {
      const struct tc_suspect *suspect = &search->suspects[i];
      const struct tc_placed_global *placed =
          suspect->bytes >> byte & 1 ? tc_global_around(suspect->word + byte) : NULL;
      if (placed && placed->side == TC_NEW)
        place_in_global(search, placed->global);
    }
  }
  for (const struct tc_entry *entry = tc_index()->thread_locals; entry && search->unplaced;
       entry = entry->next)
    place_in_global(search, entry->record);
  struct tc_path path = tc_path_root("&errno", TC_KIND_STATE);
  place_suspects_in(search, &(struct object){(uintptr_t)&errno, NULL, 0, 1, sizeof errno, &path});
}

static void add_root(struct search *search, uintptr_t at, const struct tc_type *type,
                     const struct tc_path *path) {
  tc_walk_add_root(&search->work->walk, &(struct tc_root){{at, at}, {type, type}, *path});
}

static void start_from_arguments(struct search *search) {
  const struct tc_thread *thread = search->work->thread;
  const struct tc_type *signature = thread->target->signature[TC_NEW];
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_member *parameter = &tc_members_of(signature)[i];
    struct tc_path path = tc_path_root(tc_name_at(&parameter->name), TC_KIND_STATE);
    add_root(search, tc_argument_at(thread->frame, parameter), tc_type_of(parameter), &path);
    if (tc_type_of(parameter))
      scan(search, tc_argument_at(thread->frame, parameter), tc_type_of(parameter),
           tc_type_of(parameter)->size, &path, false);
  }
}

static void start_from_global(struct search *search, const struct tc_global *global) {
  const struct tc_type *type = global->side[TC_NEW].type;
  if (!type || !(type->flags & TC_HOLDS_POINTERS))
    return;
  struct tc_path path = tc_path_root(global->name, TC_KIND_STATE);
  if (!is_ignored_global(global))
    add_root(search, (uintptr_t)tc_address_of(global, TC_NEW), type, &path);
  enqueue(search, is_ignored_global(global) ? IGNORED : EXACT, object_of_global(global, &path));
}

static void start_from_globals(struct search *search) {
  const struct tc_index *index = tc_index();
  for (size_t i = 0; i < index->global_count; i++)
    if (index->globals[i].side == TC_NEW)
      start_from_global(search, index->globals[i].global);
  for (const struct tc_entry *entry = index->thread_locals; entry; entry = entry->next)
    start_from_global(search, entry->record);
}

/* A pointer into the middle of an array, or to one on the stack, leaves no trace of its length.
 * The nearest pointer below a suspect is taken to lead to it, unless their memory says otherwise.
 */
static bool could_lead_to(struct tc_workspace *work, uintptr_t start, uintptr_t word) {
  bool on_stack = word - work->live_stack.start < work->live_stack.size;
  if (on_stack || !start)
    return start >= work->live_stack.start && word + WORD - start < FARTHEST_ON_STACK;
  size_t size = block_size_at(work, start);
  return size ? word < start + size : !tc_global_around(start) && (word + WORD - start) >> 30 == 0;
}

static void place_by_neighbours(struct search *search, bool only_on_stack) {
  struct tc_workspace *work = search->work;
  struct tc_suspect nearest = {0};
  for (size_t i = 0; i < work->suspects.count && search->unplaced; i++) {
    struct tc_suspect *suspect = &search->suspects[i];
    if (suspect->neighbour > nearest.neighbour)
      nearest = *suspect;
    bool on_stack = suspect->word - work->live_stack.start < work->live_stack.size;
    if (!suspect->bytes ||
        (only_on_stack && (!on_stack || !tc_has_layout(nearest.neighbour_type))) ||
        !could_lead_to(work, nearest.neighbour, suspect->word))
      continue;
    const struct tc_type *type = nearest.neighbour_type;
    size_t each = tc_has_layout(type) ? type->size : 1;
    size_t count = (suspect->word + WORD - nearest.neighbour + each - 1) / each;
    struct object object = {nearest.neighbour,
                            type,
                            0,
                            tc_has_layout(type) && tc_has_open_end(type) ? 1 : count + 1,
                            count * each,
                            nearest.neighbour_path};
    struct tc_subject subject = {0};
    if (!take_bytes(search, suspect, object.address, object.room, &subject))
      continue;
    if (nearest.neighbour_is_ignored)
      tc_walk_pass_over(&work->walk, suspect->word, suspect->word, WORD);
    else
      compare_part(search, &object, subject);
  }
}

static void compare_unplaced(struct search *search) {
  for (size_t i = 0; i < search->work->suspects.count && search->unplaced; i++) {
    if (!search->suspects[i].bytes)
      continue;
    char *name = tc_walk_take(&search->work->walk, 2 * WORD + sizeof "0x");
    struct tc_text text = tc_text_in(name, 2 * WORD + sizeof "0x");
    tc_print(&text, "%#lx", search->suspects[i].word);
    struct tc_path path = tc_path_root(name, TC_KIND_STATE);
    path.identity = 0; /* an address is another in each run */
    place_suspects_in(search, &(struct object){search->suspects[i].word, NULL, 0, 1, WORD, &path});
  }
}

void tc_locate_and_compare(struct tc_workspace *work) {
  struct search search = {.work = work,
                          .suspects = work->suspects.items,
                          .unplaced = work->suspects.count,
                          .pointers_left = MOST_POINTERS};
  for (size_t i = 0; i < work->blocks.count; i++) {
    const struct tc_listed_block *listed = (struct tc_listed_block *)work->blocks.items + i;
    search.unnamed_blocks +=
        listed->block->is_older && tc_holds(listed, TC_OLD) != tc_holds(listed, TC_NEW);
  }
  for (int queue = 0; queue < QUEUES; queue++)
    work->queues[queue].count = 0;
  tc_table_clear(&work->visited);

  place_in_globals(&search);
  if (is_over(&search))
    return;
  start_from_arguments(&search);
  run_queue(&search, GUESSED);
  place_by_neighbours(&search, true);
  if (!is_over(&search))
    start_from_globals(&search);
  run_queue(&search, IGNORED);
  place_by_neighbours(&search, false);
  compare_unplaced(&search);
}
