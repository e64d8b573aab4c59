/* Changes the arguments of one call. They must often fit those of another, or what came out of it:
 * a key that was inserted, an id that was returned, text that an encoder wrote. */
#include "search.h"

#include <string.h>

enum { ONE_OBSERVATION_IN = 6, ONE_STEERED_IN = 4, ONE_RIVAL_IN = 24, SHORT_SEQUENCE = 6 };

struct change {
  struct tc_runner *runner;
  struct tc_sequence *input;
  struct tc_call calls[TC_MOST_CALLS];
  size_t count;
  size_t index;
  const struct tc_field *field;
};

static struct tc_decoded decoded;
static struct tc_decoded lender;

static uint8_t *bytes_of(const struct change *change) {
  return change->input->bytes + change->calls[change->index].start + TC_CALL_HEADER +
         change->field->start;
}

static void change_real(uint8_t *bytes, size_t size) {
  float single;
  double twice;
  if (size == sizeof single) {
    memcpy(&single, bytes, size);
    single = (float)tc_some_real(single);
  } else {
    memcpy(&twice, bytes, size);
    twice = tc_some_real(twice);
  }
  memcpy(bytes, size == sizeof single ? (void *)&single : (void *)&twice, size);
}

static bool is_blob(const struct tc_field *field) {
  return field->kind == TC_SIZED_BLOB || field->kind == TC_FIXED_BLOB;
}

static bool is_alike(const struct tc_field *one, const struct tc_field *other) {
  if (one->kind != TC_NUMBER_FIELD || other->kind != TC_NUMBER_FIELD)
    return is_blob(one) && is_blob(other);
  return one->size == other->size &&
         (one->type->kind == TC_FLOAT) == (other->type->kind == TC_FLOAT);
}

/* A random other field, of this call or another, or NULL. Sets `bytes` to its data. */
static const struct tc_field *some_other_field(const struct change *change, bool must_be_alike,
                                               const uint8_t **bytes) {
  enum { TRIES = 4 };
  for (int tries = 0; tries < TRIES; tries++) {
    size_t index =
        change->index && tc_one_in(2) ? tc_below(change->index) : tc_below(change->count);
    const struct tc_call *call = &change->calls[index];
    if (!tc_decode(tc_view(change->input), call, &lender))
      continue;
    for (size_t i = 0, first = tc_random(); i < lender.field_count; i++) {
      const struct tc_field *other = &lender.fields[(first + i) % lender.field_count];
      bool is_same = index == change->index && other->start == change->field->start;
      *bytes = change->input->bytes + call->start + TC_CALL_HEADER + other->start;
      if (!is_same && other->kind != TC_CHOICE_FIELD && other->start + other->size <= call->size &&
          (!must_be_alike || is_alike(change->field, other)))
        return other;
    }
  }
  return NULL;
}

static bool borrow_number(const struct change *change, uint64_t *value) {
  const struct tc_observed *observed =
      change->index > 0 && tc_one_in(ONE_OBSERVATION_IN)
          ? tc_observe(change->runner, change->input, change->index, true)
          : NULL;
  const uint8_t *bytes;
  const struct tc_field *other = observed ? NULL : some_other_field(change, tc_one_in(2), &bytes);
  if (!observed && !other)
    return false;
  *value = observed ? observed->number : other->kind == TC_SIZED_BLOB ? other->size : 0;
  if (other && other->kind != TC_SIZED_BLOB)
    memcpy(value, bytes, tc_min(other->size, sizeof *value));
  *value += tc_one_in(3) ? tc_below(5) - 2 : 0;
  return true;
}

/* Replaces the number with one that the code compares it with, if there is any. */
static bool take_rival(const struct change *change, uint64_t *value) {
  tc_listen_for_rivals(
      change->runner,
      (struct tc_input){change->input->bytes, tc_end_of(&change->calls[change->index])}, *value,
      TC_QUICK);
  return tc_some_rival(value);
}

static void change_number(const struct change *change) {
  uint8_t *bytes = bytes_of(change);
  const struct tc_type *type = change->field->type;
  size_t size = tc_min(change->field->size, sizeof(uint64_t));
  uint64_t value = 0;
  memcpy(&value, bytes, size);
  if (type->kind == TC_BOOL) {
    value ^= 1;
  } else if (type->kind == TC_ENUM && type->member_count) {
    value = tc_members_of(type)[tc_below(type->member_count)].position;
  } else if (change->index > SHORT_SEQUENCE && tc_one_in(4)) {
    value = change->index - tc_below(SHORT_SEQUENCE); /* about as many as earlier calls added */
  } else if (tc_one_in(4)) {
    LLVMFuzzerMutate(bytes, change->field->size, change->field->size);
    return;
  } else if (tc_is_integer(type) && !change->field->is_minor && tc_one_in(ONE_RIVAL_IN) &&
             take_rival(change, &value)) {
    value += tc_one_in(4) ? tc_below(3) - 1 : 0;
  } else if (!tc_one_in(4) || !borrow_number(change, &value)) {
    if (type->kind == TC_FLOAT) {
      change_real(bytes, size);
      return;
    }
    value = change->count > 1 && tc_one_in(3) ? tc_below(8) : tc_some_integer(value, 8 * size);
  }
  memcpy(bytes, &value, size);
}

static uint8_t some_byte(bool is_text, size_t size) {
  if (tc_one_in(3))
    return (uint8_t)tc_some_constant();
  if (is_text && !tc_one_in(8))
    return ' ' + tc_below('~' - ' ' + 1);
  return tc_one_in(2) ? size - tc_below(6) : tc_random(); /* a byte often holds a length */
}

static size_t insert(uint8_t *bytes, size_t size, size_t most, size_t at, const void *part,
                     size_t length) {
  length = tc_min(length, most - size);
  memmove(bytes + at + length, bytes + at, size - at);
  memcpy(bytes + at, part, length);
  return size + length;
}

static size_t change_bytes(uint8_t *bytes, const struct tc_field *field, size_t most) {
  size_t size = field->size;
  bool is_text = field->type && field->type->kind == TC_CHAR;
  if (field->kind == TC_SIZED_BLOB && tc_one_in(tc_has_seeds() ? 2 : is_text ? 3 : 8))
    return tc_change_text(bytes, size, TC_LONGEST_BLOB);
  if (size > 0 && !tc_one_in(3))
    return LLVMFuzzerMutate(bytes, size, most);
  if (size > 0 && (tc_one_in(2) || size == most)) {
    bytes[tc_below(size)] = some_byte(is_text, size);
    return size;
  }
  size_t grown = tc_min(most, size + 1 + tc_below(tc_one_in(12) ? 300 : tc_one_in(2) ? 8 : 2));
  while (size < grown)
    bytes[size++] = some_byte(is_text, grown);
  return size;
}

/* Copies in all or part of another blob, so that, say, a needle occurs in its haystack. */
static bool borrow_blob(const struct change *change, uint8_t *blob, size_t *size) {
  const struct tc_observed *observed =
      tc_one_in(ONE_OBSERVATION_IN)
          ? tc_observe(change->runner, change->input, change->index, false)
          : NULL;
  const uint8_t *bytes = observed ? observed->bytes : NULL;
  const struct tc_field *other = observed ? NULL : some_other_field(change, true, &bytes);
  size_t length = observed ? observed->size : other ? tc_min(other->size, TC_LONGEST_BLOB) : 0;
  if (length == 0)
    return false;
  size_t start = tc_one_in(3) ? tc_below(length) : 0;
  length = start || tc_one_in(4) ? 1 + tc_below(length - start) : length;
  *size = tc_one_in(4) ? *size : 0;
  *size = insert(blob, *size, TC_LONGEST_BLOB, tc_below(*size + 1), bytes + start, length);
  return true;
}

/* A letter that is not in the text yet, so that any comparison with it must be about the new
 * byte. */
static uint8_t rare_letter(const uint8_t *text, size_t size) {
  const char *letter = "zjqxywvf";
  while (letter[1] && (memchr(text, *letter, size) || memchr(text, *letter - 'a' + 'A', size)))
    letter++;
  return *letter;
}

/* Sets one byte to a value that the code compares it with. Or else cuts the text short, and extends
 * it byte by byte in the same way. */
static void steer_blob(struct change *change) {
  uint8_t blob[TC_LONGEST_BLOB];
  size_t size = change->field->size;
  struct tc_field field = *change->field;
  struct tc_call *call = &change->calls[change->index];
  memcpy(blob, bytes_of(change), size);
  if (size > 0 && !tc_one_in(3)) {
    tc_meet_expectation(change->runner, (struct tc_input){change->input->bytes, tc_end_of(call)},
                        bytes_of(change), size);
    return;
  }
  size -= size > 0 && tc_one_in(2) ? tc_below(tc_one_in(3) ? size : tc_min(size, 4)) : 0;
  for (size_t left = 1 + tc_below(tc_one_in(2) ? 3 : 20); left > 0 && size < sizeof blob; left--) {
    blob[size] = rare_letter(blob, size);
    if (!tc_replace_blob(change->input, call, &field, blob, ++size))
      return;
    call->size += size - field.size;
    field.size = size;
    tc_meet_expectation(change->runner, (struct tc_input){change->input->bytes, tc_end_of(call)},
                        bytes_of(change) + size - 1, 1);
    blob[size - 1] = bytes_of(change)[size - 1];
  }
}

static void change_blob(const struct change *change) {
  uint8_t blob[TC_LONGEST_BLOB];
  const struct tc_field field = *change->field;
  size_t size = field.size;
  memcpy(blob, bytes_of(change), size);
  const struct tc_seed *seed =
      size == 0 && tc_one_in(2) ? tc_some_seed(TC_INPUT_SEEDS, sizeof blob) : NULL;
  if (seed)
    memcpy(blob, seed->bytes, size = seed->size);
  else if (!tc_one_in(size ? 6 : 2) || !borrow_blob(change, blob, &size))
    size = change_bytes(blob, &field,
                        tc_min(TC_LONGEST_BLOB, size + (tc_one_in(8) ? TC_LONGEST_BLOB : 32)));
  tc_replace_blob(change->input, &change->calls[change->index], &field, blob, size);
}

static bool change_pattern(const struct change *change) {
  uint8_t blob[TC_LONGEST_BLOB];
  size_t size = change->field->size;
  return tc_change_pattern(memcpy(blob, bytes_of(change), size), &size) &&
         tc_replace_blob(change->input, &change->calls[change->index], change->field, blob, size);
}

static void change_field(struct change *change) {
  uint8_t *bytes = bytes_of(change);
  switch (change->field->kind) {
  case TC_NUMBER_FIELD:
    change_number(change);
    break;
  case TC_CHOICE_FIELD:
    *bytes = tc_one_in(3) ? tc_below(4) : tc_random();
    break;
  case TC_COUNT_FIELD:
    *bytes = tc_one_in(3) ? *bytes + 1u : tc_some_count(UINT8_MAX);
    break;
  case TC_FIXED_BLOB:
    if (change->field->size)
      change_bytes(bytes, change->field, change->field->size);
    break;
  case TC_SIZED_BLOB:
    if (change_pattern(change))
      break;
    if (change->field->type && tc_one_in(ONE_STEERED_IN))
      steer_blob(change);
    else
      change_blob(change);
  }
}

/* Returns how many fields the call has. */
static size_t prepare(struct change *change) {
  change->count = tc_split_input(tc_view(change->input), change->calls);
  if (change->index >= change->count)
    return 0;
  size_t size = change->calls[change->index].size;
  if (!tc_decode_for_change(change->input, &change->calls[change->index], &decoded))
    return 0;
  if (size != change->calls[change->index].size)
    tc_split_input(tc_view(change->input), change->calls);
  return decoded.field_count;
}

/* Picks a field by weight: a blob has far more to vary than a byte of choices. In a call with very
 * many fields, as from a long array, the first few get extra turns. */
static const struct tc_field *some_field(void) {
  static const uint8_t weights[] = {[TC_NUMBER_FIELD] = 8,
                                    [TC_CHOICE_FIELD] = 3,
                                    [TC_COUNT_FIELD] = 8,
                                    [TC_FIXED_BLOB] = 16,
                                    [TC_SIZED_BLOB] = 48};
  enum { FIRST_FIELDS = 8 };
  size_t count = decoded.field_count > 8 * (size_t)FIRST_FIELDS && tc_one_in(4)
                     ? FIRST_FIELDS
                     : decoded.field_count;
  size_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += decoded.fields[i].is_minor ? 1 : weights[decoded.fields[i].kind];
  const struct tc_field *field = decoded.fields;
  for (size_t left = tc_below(total), weight;
       left >= (weight = field->is_minor ? 1 : weights[field->kind]); field++)
    left -= weight;
  return field;
}

static void scatter_number(uint8_t *bytes, const struct tc_field *field, uint64_t number) {
  if (field->type->kind == TC_ENUM && field->type->member_count)
    number = tc_members_of(field->type)[tc_below(field->type->member_count)].position;
  if (field->type->kind != TC_FLOAT)
    memcpy(bytes, &number, tc_min(field->size, sizeof number));
  else if (field->size == sizeof(float))
    memcpy(bytes, &(float){(float)number / 4}, sizeof(float));
  else
    memcpy(bytes, &(double){(double)number / 4}, sizeof(double));
}

/* One change at a time leaves most of a large value zero, where little happens. This gives many
 * fields modest values at once, as a test with random data would. */
static void scatter_call(struct tc_runner *runner, struct tc_sequence *input, size_t index) {
  struct change change = {.runner = runner, .input = input, .index = index};
  const size_t range = (size_t)2 << tc_below(8);
  const size_t least = tc_below(2);
  size_t count = prepare(&change);
  for (size_t i = tc_one_in(2) || !count ? 0 : tc_below(count); i < count; i++) {
    uint8_t blob[TC_LONGEST_BLOB / 4];
    const struct tc_field *field = change.field = &decoded.fields[i];
    size_t size = field->kind == TC_FIXED_BLOB ? tc_min(field->size, sizeof blob)
                  : tc_one_in(2)               ? sizeof blob
                                               : tc_some_count(sizeof blob);
    if (field->is_minor || field->kind == TC_CHOICE_FIELD ||
        (is_blob(field) && field->type && field->type->kind == TC_CHAR))
      continue;
    for (size_t at = 0; is_blob(field) && at < size; at++)
      blob[at] = tc_below(range);
    if (field->kind == TC_NUMBER_FIELD)
      scatter_number(bytes_of(&change), field, least + tc_below(range));
    else if (field->kind == TC_FIXED_BLOB)
      memcpy(bytes_of(&change), blob, size);
    else if (field->kind == TC_SIZED_BLOB)
      tc_replace_blob(input, &change.calls[index], field, blob, size);
    else
      *bytes_of(&change) = 1 + tc_below(tc_one_in(4) ? 64 : 12);
    if (field->kind == TC_SIZED_BLOB || field->kind == TC_COUNT_FIELD)
      count = prepare(&change);
  }
}

void tc_change_call(struct tc_runner *runner, struct tc_sequence *input, size_t index,
                    size_t changes) {
  struct change change = {.runner = runner, .input = input, .index = index};
  if (tc_one_in(changes > 3 ? 2 : 12))
    scatter_call(runner, input, index);
  for (; changes > 0 && prepare(&change) > 0; changes--) {
    change.field = some_field();
    change_field(&change);
  }
}

void tc_fit_call(struct tc_runner *runner, struct tc_sequence *input, size_t index) {
  struct change change = {.runner = runner, .input = input, .index = index};
  for (size_t i = 0; i < TC_MOST_PARAMETERS && i < prepare(&change); i++) {
    uint8_t blob[TC_LONGEST_BLOB];
    const uint8_t *bytes;
    change.field = &decoded.fields[i];
    const struct tc_field *other = tc_one_in(3) ? NULL : some_other_field(&change, true, &bytes);
    if (other && change.field->kind == TC_NUMBER_FIELD)
      memmove(bytes_of(&change), bytes, other->size);
    else if (other && other->kind == TC_SIZED_BLOB && change.field->kind == TC_SIZED_BLOB)
      tc_replace_blob(input, &change.calls[index], change.field, memcpy(blob, bytes, other->size),
                      other->size);
    else if (change.field->kind != TC_CHOICE_FIELD)
      change_field(&change);
  }
}

/* Adds `step` to one number, or to the first byte of a blob, so that a repeated call gets a new
 * key. */
void tc_step_call(struct tc_runner *runner, struct tc_sequence *input, size_t index, size_t field,
                  int step) {
  struct change change = {.runner = runner, .input = input, .index = index};
  for (size_t i = 0, count = prepare(&change); i < count; i++) {
    change.field = &decoded.fields[(field + i) % count];
    uint64_t value = 0;
    size_t size =
        tc_min(change.field->size, change.field->kind == TC_NUMBER_FIELD ? sizeof value : 1);
    if (size == 0 || (change.field->kind != TC_NUMBER_FIELD && !is_blob(change.field)))
      continue;
    memcpy(&value, bytes_of(&change), size);
    value += step;
    memcpy(bytes_of(&change), &value, size);
    return;
  }
}

/* Longer blobs are preferred, as they are likelier to be the main input than a name or an
 * option. */
bool tc_plant_text(struct tc_sequence *input, struct tc_input text) {
  enum { WEIGHT_OF_EMPTY = 2 };
  struct change change = {.input = input};
  struct tc_call call = {0};
  struct tc_field chosen = {0};
  size_t total = 0;
  for (; change.index == 0 || change.index < change.count; change.index++) {
    for (size_t i = 0, count = prepare(&change); i < count; i++) {
      const size_t weight = WEIGHT_OF_EMPTY + decoded.fields[i].size;
      if (decoded.fields[i].kind != TC_SIZED_BLOB)
        continue;
      total += weight;
      if (tc_below(total) >= weight)
        continue;
      call = change.calls[change.index];
      chosen = decoded.fields[i];
    }
  }
  return total > 0 &&
         tc_replace_blob(input, &call, &chosen, text.bytes, tc_min(text.size, TC_LONGEST_BLOB));
}

struct tc_input tc_longest_blob(struct tc_input input) {
  struct tc_call calls[TC_MOST_CALLS];
  struct tc_input longest = {0};
  for (size_t i = tc_split_input(input, calls); i-- > 0;) {
    const size_t count = tc_decode(input, &calls[i], &lender) ? lender.field_count : 0;
    for (const struct tc_field *field = lender.fields; field < lender.fields + count; field++)
      if (field->kind == TC_SIZED_BLOB && field->size > longest.size &&
          field->start + field->size <= calls[i].size && lender.pattern_count == 0)
        longest = (struct tc_input){input.bytes + calls[i].start + TC_CALL_HEADER + field->start,
                                    field->size};
  }
  return longest;
}
