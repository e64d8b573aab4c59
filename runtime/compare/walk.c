/* The part of the comparison that follows types inside one object. */
#include "describe.h"
#include "pairs.h"
#include "values.h"

#include <string.h>

/* malloc may round a block up by this much, and realloc copies those extra bytes too. */
enum { MALLOC_SLACK = 8 };

void *tc_walk_take(struct tc_walk *walk, size_t size) {
  void *block = tc_arena_take(&walk->arena, size);
  if (!block)
    walk->world->fail(walk->world);
  return block;
}

void *tc_walk_push(struct tc_walk *walk, struct tc_vector *vector, size_t item_size) {
  void *item = tc_vector_push(vector, item_size);
  if (!item)
    walk->world->fail(walk->world);
  return item;
}

void tc_walk_put(struct tc_walk *walk, struct tc_table *table, uintptr_t key, uint32_t value) {
  if (!tc_table_put(table, key, value))
    walk->world->fail(walk->world);
}

const struct tc_path *tc_walk_keep(struct tc_walk *walk, const struct tc_path *path) {
  const struct tc_path *kept = tc_path_keep(&walk->arena, path);
  if (!kept)
    walk->world->fail(walk->world);
  return kept;
}

void tc_walk_reset(struct tc_walk *walk) {
  if (walk->arena.total)
    tc_arena_reset(&walk->arena);
  tc_table_clear(&walk->paired[TC_OLD]);
  tc_table_clear(&walk->paired[TC_NEW]);
  tc_table_clear(&walk->constants);
  walk->differences.count = walk->pairs.count = walk->tasks.count = 0;
  walk->tasks_done = walk->pairs_extended = walk->pairs_done = 0;
  tc_table_clear(&walk->split[TC_OLD]);
  tc_table_clear(&walk->split[TC_NEW]);
  walk->ignored.count = walk->roots.count = 0;
  walk->undecided = NULL;
  walk->returned_string = 0;
  walk->inside = walk->last_written_in = NULL;
}

void tc_walk_free(struct tc_walk *walk) {
  tc_arena_free(&walk->arena);
  tc_table_free(&walk->paired[TC_OLD]);
  tc_table_free(&walk->paired[TC_NEW]);
  tc_table_free(&walk->constants);
  tc_table_free(&walk->split[TC_OLD]);
  tc_table_free(&walk->split[TC_NEW]);
  tc_vector_free(&walk->ignored);
  tc_vector_free(&walk->roots);
  tc_vector_free(&walk->differences);
  tc_vector_free(&walk->pairs);
  tc_vector_free(&walk->tasks);
}

void tc_walk_pass_over(struct tc_walk *walk, uintptr_t old_at, uintptr_t new_at, size_t size) {
  *(struct tc_passed_over *)tc_walk_push(walk, &walk->ignored, sizeof(struct tc_passed_over)) =
      (struct tc_passed_over){{old_at, new_at}, size};
}

void tc_walk_add_root(struct tc_walk *walk, const struct tc_root *root) {
  const struct tc_root *roots = walk->roots.items;
  bool is_repeat = walk->roots.count && roots[walk->roots.count - 1].at[TC_NEW] == root->at[TC_NEW];
  if (root->type[TC_NEW] && root->type[TC_NEW]->flags & TC_HOLDS_POINTERS && !is_repeat)
    *(struct tc_root *)tc_walk_push(walk, &walk->roots, sizeof *root) = *root;
}

enum tc_interest tc_walk_ask(struct tc_walk *walk, struct tc_spot spot) {
  const struct tc_difference *found = walk->differences.items;
  for (size_t i = 0; i < walk->differences.count; i++)
    if (found[i].identity == spot.identity && found[i].kind == spot.kind)
      return TC_UNWANTED;
  walk->way = spot.way;
  return walk->wants(walk, &spot);
}

static const char *copy_text(struct tc_walk *walk, const char *text) {
  return text ? strcpy(tc_walk_take(walk, strlen(text) + 1), text) : NULL;
}

void tc_walk_add(struct tc_walk *walk, struct tc_difference difference) {
  difference.way = walk->way;
  difference.path = copy_text(walk, difference.path);
  difference.expression = copy_text(walk, difference.expression);
  difference.file = copy_text(walk, difference.file);
  for (int side = 0; side < TC_SIDES; side++)
    difference.value[side] = copy_text(walk, difference.value[side]);
  *(struct tc_difference *)tc_walk_push(walk, &walk->differences, sizeof difference) = difference;
}

void tc_walk_note(struct tc_walk *walk, struct tc_difference difference) {
  const struct tc_spot spot = {difference.kind,
                               difference.identity,
                               difference.is_private,
                               .position = tc_mix(difference.identity, difference.kind),
                               .old_value = tc_mix_text(0, difference.value[TC_OLD]),
                               .way = difference.way};
  if (tc_walk_ask(walk, spot) == TC_WANTED)
    tc_walk_add(walk, difference);
}

uintptr_t tc_word_in(const uint8_t *bytes) {
  return *(const tc_any_word *)bytes;
}

bool tc_any_set(const uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i])
      return true;
  return false;
}

static bool new_side_wrote_after(struct tc_walk *walk, size_t offset) {
  const struct tc_region *block = &walk->inside->block[TC_NEW];
  if (walk->last_written_in != walk->inside) {
    walk->last_written_in = walk->inside;
    struct tc_sample sample = {.unknown = {1}};
    for (walk->last_written = block->size; walk->last_written > 0 && sample.unknown[0];)
      walk->world->read(walk->world, TC_NEW, block->start + --walk->last_written, 1, &sample);
  }
  return walk->last_written > offset;
}

/* The old side grew a block with realloc, which copies even bytes that were never set. The new side
 * may use malloc and memcpy, and leave this byte unset. Is that harmless?
 *   - Yes, if the old byte is zero or lies in malloc's rounding: it is spare capacity.
 *   - No, if the new side set a later byte: it copied too little.
 *   - Otherwise it cannot be told, and the call is undecided. */
bool tc_was_only_carried(struct tc_walk *walk, uintptr_t old_address, bool is_zero) {
  const struct tc_region *block = walk->inside ? &walk->inside->block[TC_OLD] : NULL;
  size_t offset = block ? old_address - block->start : 0;
  if (!block || offset >= block->carried)
    return false;
  if (is_zero || offset + MALLOC_SLACK >= block->carried)
    return true;
  if (new_side_wrote_after(walk, offset))
    return false;
  walk->undecided = "the old side's realloc keeps bytes that the new side does not copy, and they "
                    "may be data or spare capacity";
  return true;
}

void tc_compare_pointers(struct tc_walk *walk, const struct tc_path *path,
                         const struct tc_type *type, const uintptr_t at[TC_SIDES],
                         const uintptr_t value[TC_SIDES],
                         const struct tc_type *const pointee[TC_SIDES]) {
  if (tc_pointers_agree(walk, value, pointee, path))
    return;
  struct tc_spot spot =
      tc_spot_at(path, value[TC_OLD], tc_way_of_presence(value[TC_OLD], value[TC_NEW]));
  spot.is_address = true;
  if (tc_walk_ask(walk, spot) == TC_WANTED)
    tc_note_pointers(walk, path, type, at, value, pointee);
}

static unsigned bits_of(const struct tc_type *type, const struct tc_member *bit_field) {
  return bit_field ? bit_field->bit_width : 8 * type->size;
}

/* If the patch changed the type, as from int to long or to double, the values are compared. */
static bool numbers_agree(const struct tc_walk *walk, const struct tc_subject *subject,
                          const struct tc_member *const bit_field[TC_SIDES],
                          const struct tc_sample sample[TC_SIDES]) {
  const struct tc_type *const *type = subject->type;
  const unsigned bits[TC_SIDES] = {bits_of(type[TC_OLD], bit_field[TC_OLD]),
                                   bits_of(type[TC_NEW], bit_field[TC_NEW])};
  if (tc_is_integer(type[TC_OLD]) && tc_is_integer(type[TC_NEW]))
    return tc_integers_agree(type, sample[TC_OLD].bytes, sample[TC_NEW].bytes, bits);
  bool is_float = type[TC_NEW]->kind == TC_FLOAT;
  if (bits[TC_OLD] == bits[TC_NEW] && is_float == (type[TC_OLD]->kind == TC_FLOAT))
    return is_float ? tc_floats_agree(sample[TC_OLD].bytes, sample[TC_NEW].bytes,
                                      type[TC_NEW]->size, walk->tolerance)
                    : memcmp(sample[TC_OLD].bytes, sample[TC_NEW].bytes, TC_LINE) == 0;
  long double number[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    number[side] = tc_number_at(sample[side].bytes, type[side], bits[side]);
  return tc_floats_agree(&number[TC_OLD], &number[TC_NEW], sizeof *number, walk->tolerance);
}

static struct tc_spot spot_of_scalars(const struct tc_subject *subject,
                                      const struct tc_sample sample[TC_SIDES],
                                      const unsigned bits[TC_SIDES], bool is_unset) {
  long double number[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    number[side] = tc_number_at(sample[side].bytes, subject->type[side], bits[side]);
  struct tc_spot spot =
      tc_spot_at(subject->path, tc_word_in(sample[TC_OLD].bytes),
                 is_unset ? TC_WAY_OF_UNSET : tc_way_of_numbers(subject->type, number));
  spot.is_address = subject->type[TC_OLD]->kind == TC_POINTER;
  return spot;
}

static void compare_scalar(struct tc_walk *walk, const struct tc_subject *subject,
                           const struct tc_member *const bit_field[TC_SIDES]) {
  struct tc_sample sample[TC_SIDES];
  uintptr_t word[TC_SIDES];
  const struct tc_type *pointee[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    const struct tc_type *type = subject->type[side];
    sample[side] = tc_read_scalar(walk->world, side, subject->at[side], type, bit_field[side]);
    word[side] = tc_word_in(sample[side].bytes);
    pointee[side] = type->kind == TC_POINTER ? tc_target_of(type) : NULL;
  }
  const struct tc_type *type = subject->type[TC_NEW];
  size_t size = tc_min(type->size, TC_LINE);
  bool is_unset = tc_any_set(sample[TC_NEW].unknown, size);
  if (tc_any_set(sample[TC_OLD].unknown, size) ||
      (is_unset &&
       tc_was_only_carried(walk, subject->at[TC_OLD], !tc_any_set(sample[TC_OLD].bytes, size))))
    return;
  bool may_be_address = size == sizeof(void *) && type->kind != TC_FLOAT && !bit_field[TC_NEW];
  if (!is_unset &&
      (type->kind == TC_POINTER || (may_be_address && tc_are_movable_pointers(walk, word)))) {
    tc_compare_pointers(walk, subject->path, type, subject->at, word, pointee);
    return;
  }
  const unsigned bits[TC_SIDES] = {bits_of(subject->type[TC_OLD], bit_field[TC_OLD]),
                                   bits_of(type, bit_field[TC_NEW])};
  if ((is_unset || !numbers_agree(walk, subject, bit_field, sample)) &&
      tc_walk_ask(walk, spot_of_scalars(subject, sample, bits, is_unset)) == TC_WANTED)
    tc_note_scalars(walk, subject, sample, bits);
}

static struct tc_subject part_of(const struct tc_subject *whole, const size_t offset[TC_SIDES],
                                 size_t room, const struct tc_path *path) {
  size_t start = offset[TC_NEW];
  return (struct tc_subject){
      .at = {whole->at[TC_OLD] + offset[TC_OLD], whole->at[TC_NEW] + start},
      .room = room,
      .from = whole->from > start ? whole->from - start : 0,
      .to = whole->to > start ? whole->to - start : 0,
      .path = path,
  };
}

static void compare_array(struct tc_walk *walk, const struct tc_subject *array) {
  const struct tc_type *element[TC_SIDES] = {tc_target_of(array->type[TC_OLD]),
                                             tc_target_of(array->type[TC_NEW])};
  if (!element[TC_OLD] || !element[TC_NEW] || !element[TC_OLD]->size || !element[TC_NEW]->size)
    return;
  size_t size = element[TC_NEW]->size;
  size_t count = array->room / size;
  if (array->type[TC_OLD]->size != array->type[TC_NEW]->size)
    count = tc_min(count, array->type[TC_OLD]->size / element[TC_OLD]->size);
  if (tc_is_byte(element[TC_OLD]) && tc_is_byte(element[TC_NEW])) {
    struct tc_subject bytes = *array;
    bytes.type[TC_OLD] = element[TC_OLD];
    bytes.type[TC_NEW] = element[TC_NEW];
    bytes.room = count;
    tc_compare_bytes(walk, &bytes, TC_BYTE_ARRAY, 0);
    return;
  }
  for (size_t i = array->from / size; i < count && i * size < array->to; i++) {
    struct tc_path path = tc_path_element(array->path, (int64_t)i);
    struct tc_subject part =
        part_of(array, (size_t[]){i * element[TC_OLD]->size, i * size}, size, &path);
    part.type[TC_OLD] = element[TC_OLD];
    part.type[TC_NEW] = element[TC_NEW];
    tc_walk_compare(walk, &part);
  }
}

static void compare_struct(struct tc_walk *walk, const struct tc_subject *whole) {
  for (uint32_t i = 0; i < whole->type[TC_NEW]->member_count; i++) {
    const struct tc_member *new = &tc_members_of(whole->type[TC_NEW])[i];
    size_t start = new->position / 8;
    if (!tc_type_of(new) || start >= whole->to ||
        start + tc_room_of_member(whole->type[TC_NEW], i, whole->room) <= whole->from)
      continue;
    const struct tc_member *old = tc_counterpart_of(whole->type[TC_OLD], whole->type[TC_NEW], i);
    if (!old || !tc_type_of(old) || new->flags & TC_MEMBER_IGNORED) {
      tc_walk_pass_over(walk, whole->at[TC_OLD] + (old ? (size_t)old->position / 8 : start),
                        whole->at[TC_NEW] + start, tc_type_of(new)->size);
      continue;
    }
    struct tc_path path = tc_path_field(whole->path, tc_name_at(&new->name));

    struct tc_subject part = part_of(whole, (size_t[]){old->position / 8, start},
                                     tc_room_of_member(whole->type[TC_NEW], i, whole->room), &path);
    part.type[TC_OLD] = tc_type_of(old);
    part.type[TC_NEW] = tc_type_of(new);
    if (old->bit_width || new->bit_width)
      compare_scalar(
          walk, &part,
          (const struct tc_member *[]){old->bit_width ? old : NULL, new->bit_width ? new : NULL});
    else
      tc_walk_compare(walk, &part);
  }
}

static void compare_as_bytes(struct tc_walk *walk, const struct tc_subject *subject) {
  struct tc_subject bytes = *subject;
  bytes.type[TC_OLD] = bytes.type[TC_NEW] = NULL;
  bytes.room = tc_min(subject->room, subject->type[TC_OLD]->size);
  tc_compare_bytes(walk, &bytes, TC_OBJECT_BYTES, 0);
}

static bool is_aggregate(const struct tc_type *type) {
  return type->kind == TC_STRUCT || type->kind == TC_ARRAY || type->kind == TC_UNION ||
         type->kind == TC_OPAQUE;
}

void tc_walk_compare(struct tc_walk *walk, const struct tc_subject *subject) {
  const struct tc_type *old = subject->type[TC_OLD];
  const struct tc_type *new = subject->type[TC_NEW];
  if (new->kind == TC_IGNORED || new->kind == TC_FUNCTION)
    return;
  if (subject->path->step == TC_ROOT)
    tc_walk_add_root(
        walk,
        &(struct tc_root){{subject->at[TC_OLD], subject->at[TC_NEW]}, {old, new}, *subject->path});
  if (!is_aggregate(old) && !is_aggregate(new)) {
    if (subject->room >= new->size)
      compare_scalar(walk, subject, (const struct tc_member *[]){NULL, NULL});
  } else if (old->kind == TC_STRUCT && new->kind == TC_STRUCT) {
    compare_struct(walk, subject);
  } else if (old->kind == TC_ARRAY && new->kind == TC_ARRAY) {
    compare_array(walk, subject);
  } else {
    compare_as_bytes(walk, subject);
  }
}

void tc_walk_compare_pointees(struct tc_walk *walk, const struct tc_subject *subject, bool is_one) {
  const struct tc_type *type = subject->type[TC_NEW];
  if (tc_is_byte(type)) {
    tc_compare_bytes(walk, subject, type ? TC_POINTED_BYTES : TC_RAW_BYTES, 0);
    return;
  }
  size_t each = is_one ? subject->room : type->size;
  for (size_t i = subject->from / each; i * each < subject->to; i++) {
    struct tc_path path = tc_path_pointee(subject->path, type, (int64_t)i);
    struct tc_subject part =
        part_of(subject, (size_t[]){i * subject->type[TC_OLD]->size, i * each}, each, &path);
    part.type[TC_OLD] = subject->type[TC_OLD];
    part.type[TC_NEW] = type;
    tc_walk_compare(walk, &part);
  }
}
