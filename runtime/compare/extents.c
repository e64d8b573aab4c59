/* Guesses what the rest of two blocks holds, and tells data from spare capacity. */
#include "describe.h"
#include "pairs.h"

static bool is_padding(const struct tc_type *type, size_t offset) {
  if (type->kind == TC_ARRAY && tc_target_of(type) && tc_target_of(type)->size)
    return is_padding(tc_target_of(type), offset % tc_target_of(type)->size);
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++) {
    const struct tc_member *member = &tc_members_of(type)[i];
    size_t inside = offset - member->position / 8;
    if (tc_type_of(member) && inside < tc_room_of_member(type, i, type->size))
      return !member->bit_width && is_padding(tc_type_of(member), inside);
  }
  return type->kind == TC_STRUCT;
}

/* A block that was taken for an array of structs may be one struct followed by a payload. Then the
 * "padding" of the later elements is data. Real padding is unset, zero or our fill byte, so any
 * other value on both sides is compared. */
static void compare_doubtful_padding(struct tc_walk *walk, const struct tc_pair *pair,
                                     size_t start) {
  const struct tc_type *type = pair->type[TC_NEW];
  for (size_t done = 0; done < type->size; done += TC_LINE) {
    struct tc_sample sample[TC_SIDES];
    size_t size = tc_min(TC_LINE, type->size - done);
    for (int side = 0; side < TC_SIDES; side++)
      walk->world->read(walk->world, side, pair->block[side].start + start + done, size,
                        &sample[side]);
    for (size_t i = 0; i < size; i++) {
      uint8_t old = sample[TC_OLD].bytes[i];
      uint8_t new = sample[TC_NEW].bytes[i];
      if (old == new || !old || !new || new == TC_USUAL_FILL || sample[TC_NEW].unknown[i] ||
          !is_padding(type, done + i))
        continue;
      struct tc_subject byte = {.at = {pair->block[TC_OLD].start, pair->block[TC_NEW].start},
                                .room = pair->size,
                                .from = start + done + i,
                                .to = start + done + i + 1,
                                .path = pair->path};
      tc_compare_bytes(walk, &byte, TC_RAW_BYTES, -(int64_t)pair->offset);
    }
  }
}

/* In an array of pointers such as argv, a NULL is the end if the new side set nothing after it. */
static bool is_past_last_pointer(struct tc_walk *walk, const struct tc_pair *pair, size_t offset) {
  struct tc_sample sample[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    walk->world->read(walk->world, side, pair->block[side].start + offset - sizeof(void *),
                      2 * sizeof(void *), &sample[side]);
  return !tc_any_set(sample[TC_OLD].bytes, 2 * sizeof(void *)) &&
         !tc_any_set(sample[TC_NEW].bytes, sizeof(void *)) && !sample[TC_NEW].unknown[0] &&
         sample[TC_NEW].unknown[sizeof(void *)];
}

/* A block that is a multiple of its first object is taken for an array of them. */
void tc_extend(struct tc_walk *walk, struct tc_pair *pair) {
  const struct tc_type *old_type = pair->type[TC_OLD];
  const struct tc_type *new_type = pair->type[TC_NEW];
  if (!new_type || new_type->size == 1)
    return;
  const size_t first = pair->offset;
  const struct tc_path *pointer = pair->path;
  size_t old_room = pair->block[TC_OLD].size - first;
  size_t new_room = pair->block[TC_NEW].size - first;
  if (new_type->kind == TC_STRUCT && old_room % old_type->size && new_room % new_type->size)
    return;
  bool same_layout =
      new_type->kind == TC_STRUCT && tc_type_fit(old_type, new_type, TC_SHALLOW) == TC_FITS;
  walk->inside = pair;
  for (size_t i = 1; i < tc_min(old_room / old_type->size, new_room / new_type->size); i++) {
    size_t offset = first + i * new_type->size;
    if (offset < pair->size && tc_is_covered(pair, offset))
      continue;
    if (new_type->kind == TC_POINTER && is_past_last_pointer(walk, pair, offset)) {
      tc_cover(pair, offset, pair->size);
      break;
    }
    tc_cover(pair, offset, new_type->size);
    struct tc_path path = tc_path_pointee(pointer, new_type, (int64_t)i);
    tc_walk_compare(
        walk, &(struct tc_subject){.at = {pair->block[TC_OLD].start + first + i * old_type->size,
                                          pair->block[TC_NEW].start + offset},
                                   .type = {old_type, new_type},
                                   .room = new_type->size,
                                   .to = new_type->size,
                                   .path = &path});
    if (same_layout && pair->type[TC_NEW] == new_type)
      compare_doubtful_padding(walk, pair, offset);
  }
  walk->inside = NULL;
}

static size_t end_of_text(struct tc_walk *walk, const struct tc_pair *pair) {
  const struct tc_region *old = &pair->block[TC_OLD];
  size_t end =
      pair->offset + tc_length_of_string(walk, old->start + pair->offset, old->size - pair->offset);
  struct tc_sample last;
  walk->world->read(walk->world, TC_OLD, old->start + end - 1, 1, &last);
  return end - (last.unknown[0] != 0);
}

/* Where the data ends in the part that only the old side's block has, or 0 if it holds none. Zeros
 * are no data, nor is one element repeated to the end: that is how spare capacity is filled. */
static size_t end_of_data(struct tc_walk *walk, const struct tc_pair *pair) {
  const struct tc_region *old = &pair->block[TC_OLD];
  size_t each = pair->type[TC_OLD] ? tc_min(pair->type[TC_OLD]->size, TC_LINE) : 1;
  size_t start = tc_max(pair->size, old->carried);
  size_t end = 0;
  bool repeats = start + 2 * each <= old->size;
  struct tc_sample first = {0};
  for (size_t at = start; at < old->size; at += each) {
    struct tc_sample sample;
    size_t size = tc_min(each, old->size - at);
    walk->world->read(walk->world, TC_OLD, old->start + at, size, &sample);
    if (at == start)
      first = sample;
    for (size_t i = 0; i < size; i++) {
      repeats &= sample.unknown[i] ? first.unknown[i] != 0 : sample.bytes[i] == first.bytes[i];
      end = sample.bytes[i] && !sample.unknown[i] ? at + size : end;
    }
  }
  return repeats ? 0 : end;
}

static bool ends_within(struct tc_walk *walk, const struct tc_pair *pair) {
  const struct tc_region *block = &pair->block[TC_NEW];
  struct tc_sample sample = {.bytes = {1}};
  for (size_t at = pair->offset; at < block->size && sample.bytes[0]; at++)
    walk->world->read(walk->world, TC_NEW, block->start + at, 1, &sample);
  return !sample.bytes[0];
}

/* A smaller block on the new side is a difference only if the old side has data in the rest. */
static void compare_sizes(struct tc_walk *walk, const struct tc_pair *pair) {
  const struct tc_region *old = &pair->block[TC_OLD];
  const struct tc_region *new = &pair->block[TC_NEW];
  if (old->size <= new->size || old->kind != TC_FRESH || new->kind != TC_FRESH ||
      tc_table_get(&walk->split[TC_OLD], old->start))
    return;
  size_t used = tc_is_char(pair->type[TC_NEW]) ? end_of_text(walk, pair) : end_of_data(walk, pair);
  /* A string that ends sooner has already been seen to differ. */
  if (used <= new->size || (tc_is_char(pair->type[TC_NEW]) && ends_within(walk, pair)))
    return;
  struct tc_spot spot = tc_spot_at(pair->path, used, tc_way_of_presence(true, false));
  spot.has_value = false;
  if (tc_walk_ask(walk, spot) != TC_WANTED)
    return;
  struct tc_text was = tc_walk_text(walk, TC_VALUE_TEXT);
  struct tc_text is = tc_walk_text(walk, TC_VALUE_TEXT);
  tc_print(&was, "a new block of %zu bytes, of which %zu are in use", old->size, used);
  tc_print(&is, "a new block of %zu bytes", new->size);
  tc_note_at(walk, pair->path, NULL, (struct tc_difference){.value = {was.bytes, is.bytes}});
}

static bool holds_size_of_block(struct tc_walk *walk, const struct tc_pair *pair, size_t offset) {
  uintptr_t beyond[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_sample sample;
    walk->world->read(walk->world, side, pair->block[side].start + offset, sizeof(size_t), &sample);
    beyond[side] = pair->block[side].size - tc_word_in(sample.bytes);
  }
  return beyond[TC_OLD] == beyond[TC_NEW];
}

/* What lies before every pointer into a block is a header of the project's own, which its caller
 * cannot name. The size of the block is no difference there either. */
static void compare_header(struct tc_walk *walk, struct tc_pair *pair) {
  const size_t end = pair->path && !pair->path->is_callers ? tc_min(pair->lowest, pair->size) : 0;
  for (size_t at = 0; at < end; at += sizeof(size_t)) {
    struct tc_path hidden = *pair->path;
    hidden.is_private = true;
    hidden.is_kept = false;
    const struct tc_subject word = {.at = {pair->block[TC_OLD].start, pair->block[TC_NEW].start},
                                    .room = end,
                                    .from = at,
                                    .to = at + sizeof(size_t),
                                    .path = &hidden};
    if (at + sizeof(size_t) > end || !holds_size_of_block(walk, pair, at))
      tc_compare_bytes(walk, &word, TC_RAW_BYTES, -(int64_t)pair->offset);
  }
  tc_cover(pair, 0, end);
}

void tc_compare_remainder(struct tc_walk *walk, struct tc_pair *pair) {
  const struct tc_type *type = pair->type[TC_NEW];
  if (type && type->size != pair->type[TC_OLD]->size)
    return; /* the blocks have different layouts, so their bytes cannot be lined up */
  compare_sizes(walk, pair);
  bool holds_bytes = type && type->size == 1;
  walk->inside = pair;
  compare_header(walk, pair);
  for (size_t from, to = 0; (from = tc_end_of_run(pair, to, true)) < pair->size;) {
    to = tc_end_of_run(pair, from, false);
    bool is_typed = holds_bytes && from >= pair->offset;
    size_t start = is_typed ? pair->offset : 0;
    struct tc_subject rest = {
        .at = {pair->block[TC_OLD].start + start, pair->block[TC_NEW].start + start},
        .type = {is_typed ? pair->type[TC_OLD] : NULL, is_typed ? type : NULL},
        .room = pair->size - start,
        .from = from - start,
        .to = to - start,
        .is_past_text = is_typed && tc_is_char(type),
        .path = pair->path};
    tc_compare_bytes(walk, &rest, is_typed ? TC_POINTED_BYTES : TC_RAW_BYTES,
                     (int64_t)start - (int64_t)pair->offset);
  }
  walk->inside = NULL;
}
