/* Compares memory that has no structure: strings, buffers, unions and bytes of unknown type. */
#include "describe.h"
#include "pairs.h"

static void read_both(struct tc_walk *walk, const uintptr_t at[TC_SIDES], size_t offset,
                      size_t size, struct tc_sample sample[TC_SIDES]) {
  for (int side = 0; side < TC_SIDES; side++)
    walk->world->read(walk->world, side, at[side] + offset, size, &sample[side]);
}

static bool byte_differs(const struct tc_sample sample[TC_SIDES], size_t i) {
  return (((sample[TC_OLD].bytes[i] ^ sample[TC_NEW].bytes[i]) | sample[TC_NEW].unknown[i]) &
          ~sample[TC_OLD].unknown[i]) != 0;
}

static struct tc_path path_of_byte(const struct tc_subject *subject, enum tc_bytes_kind kind,
                                   int64_t index) {
  if (kind == TC_RAW_BYTES || kind == TC_OBJECT_BYTES)
    return kind == TC_RAW_BYTES ? tc_path_byte(subject->path, index)
                                : tc_path_own_byte(subject->path, index);
  return kind == TC_BYTE_ARRAY ? tc_path_element(subject->path, index)
                               : tc_path_pointee(subject->path, NULL, index);
}

static bool is_text(const struct tc_subject *subject) {
  return subject->type[TC_NEW] && subject->type[TC_NEW]->kind == TC_CHAR;
}

/* Whether a byte after a string's terminator is only spare capacity. Binary data may follow the
 * string, so in a block this holds only if the new side left the byte unset, and the old side
 * zeroed it or had realloc copy it. */
static bool is_leftover(const struct tc_walk *walk, const struct tc_sample sample[TC_SIDES],
                        size_t i, uintptr_t old_address) {
  const struct tc_region *block = walk->inside ? &walk->inside->block[TC_OLD] : NULL;
  return !block || (sample[TC_NEW].unknown[i] &&
                    (!sample[TC_OLD].bytes[i] || old_address - block->start < block->carried));
}

/* Compares an aligned word as a pointer if it looks like one on both sides. */
static bool compared_as_pointer(struct tc_walk *walk, const struct tc_subject *subject,
                                size_t offset, const struct tc_sample sample[TC_SIDES], size_t i,
                                const struct tc_path *path) {
  uintptr_t word[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++) {
    if (tc_any_set(sample[side].unknown + i, sizeof(void *)))
      return false;
    word[side] = tc_word_in(sample[side].bytes + i);
  }
  if (!tc_are_movable_pointers(walk, word))
    return false;
  const uintptr_t at[TC_SIDES] = {subject->at[TC_OLD] + offset, subject->at[TC_NEW] + offset};
  tc_compare_pointers(walk, path, NULL, at, word, (const struct tc_type *[]){NULL, NULL});
  return true;
}

/* Returns how many bytes it has dealt with, or 0 once it has found a difference. */
static size_t compare_next_bytes(struct tc_walk *walk, const struct tc_subject *subject,
                                 size_t offset, const struct tc_sample sample[TC_SIDES], size_t i,
                                 const struct tc_path *path, bool is_past_text) {
  if (!byte_differs(sample, i) ||
      (is_past_text && is_leftover(walk, sample, i, subject->at[TC_OLD] + offset)) ||
      (sample[TC_NEW].unknown[i] &&
       tc_was_only_carried(walk, subject->at[TC_OLD] + offset, !sample[TC_OLD].bytes[i])))
    return 1;
  uint32_t way = tc_way_of_presence(!is_text(subject) || sample[TC_OLD].bytes[i],
                                    !is_text(subject) || sample[TC_NEW].bytes[i]);
  enum tc_interest interest =
      tc_walk_ask(walk, tc_spot_at(path, sample[TC_OLD].bytes[i],
                                   sample[TC_NEW].unknown[i] ? TC_WAY_OF_UNSET : way));
  if (interest == TC_WANTED)
    tc_note_byte(walk, subject, offset, path);
  return interest == TC_EXCUSED;
}

static uintptr_t word_at(const uint8_t *bytes, size_t i) {
  return *(const tc_any_word *)(bytes + i);
}

/* None of its bytes differs, and it is no pointer. Most words of a large buffer are like that. */
static bool is_idle_word(const struct tc_sample sample[TC_SIDES], size_t i) {
  const uintptr_t old = word_at(sample[TC_OLD].bytes, i);
  const uintptr_t old_unknown = word_at(sample[TC_OLD].unknown, i);
  const uintptr_t differing =
      (old ^ word_at(sample[TC_NEW].bytes, i)) | word_at(sample[TC_NEW].unknown, i);
  return !(differing & ~old_unknown) &&
         (old_unknown || (old & TC_ADDRESS_BITS) < TC_LOWEST_ADDRESS);
}

static bool has_terminator(const struct tc_sample *sample, size_t i, size_t size) {
  for (const size_t end = i + size; i < end; i++)
    if (!sample->bytes[i] && !sample->unknown[i])
      return true;
  return false;
}

void tc_compare_bytes(struct tc_walk *walk, const struct tc_subject *subject,
                      enum tc_bytes_kind kind, int64_t first_index) {
  size_t end = tc_min(subject->to, subject->room);
  if (is_text(subject) && subject->at[TC_NEW] == walk->returned_string)
    end = tc_min(end, walk->returned_length + 1);
  bool may_end_early = is_text(subject) && (walk->inside || subject->path->kind == TC_KIND_RETURN);
  bool is_past_text = subject->is_past_text;
  size_t misalignment = (subject->at[TC_NEW] + subject->from) % sizeof(void *);
  size_t offset = subject->from - (misalignment <= subject->from ? misalignment : 0);
  while (offset < end) {
    struct tc_sample sample[TC_SIDES];
    size_t size =
        tc_min(TC_LINE - (subject->at[TC_NEW] + offset) % sizeof(void *), subject->room - offset);
    read_both(walk, subject->at, offset, size, sample);
    for (size_t i = 0, done; i < size && offset < end; i += done, offset += done) {
      bool starts_word =
          (subject->at[TC_NEW] + offset) % sizeof(void *) == 0 && i + sizeof(void *) <= size;
      if (starts_word && is_idle_word(sample, i)) {
        done = sizeof(void *);
        is_past_text = is_past_text || (may_end_early && has_terminator(&sample[TC_NEW], i, done));
        continue;
      }
      done = 1;
      if (starts_word || byte_differs(sample, i)) {
        struct tc_path path = path_of_byte(subject, kind, first_index + (int64_t)offset);
        if (starts_word && compared_as_pointer(walk, subject, offset, sample, i, &path))
          done = sizeof(void *);
        else if (offset >= subject->from)
          done = compare_next_bytes(walk, subject, offset, sample, i, &path, is_past_text);
      }
      if (done == 0)
        return;
      is_past_text |= may_end_early && has_terminator(&sample[TC_NEW], i, 1);
    }
  }
}
