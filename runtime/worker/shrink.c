/* Makes a witness small: fewer calls, shorter buffers, numbers nearer zero. The number of tries is
 * bounded, and no clock is involved, so the same input always shrinks to the same result. */
#include "input.h"

#include "compare/values.h"
#include "memory.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIES = 4000 };

struct shrinker {
  struct tc_sequence *best;
  bool (*holds)(const struct tc_sequence *);
  int tries_left;
  bool has_progressed;
  struct tc_call call;
  struct tc_field field;
};

static struct tc_sequence trial;
static struct tc_decoded decoded;

static bool keep_if_it_holds(struct shrinker *shrinker) {
  bool is_same = trial.size == shrinker->best->size &&
                 memcmp(trial.bytes, shrinker->best->bytes, trial.size) == 0;
  if (is_same || shrinker->tries_left-- <= 0 || !shrinker->holds(&trial))
    return false;
  *shrinker->best = trial;
  shrinker->has_progressed = true;
  return true;
}

/* Calls may only be dispensable together, as a push and its pop are. */
static void drop_calls(struct shrinker *shrinker) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t span = TC_MOST_CALLS / 2; span > 0; span = span > 8 ? span / 2 : span - 1) {
    for (size_t end = tc_split_input(shrinker->best, calls); end >= span; end--) {
      if (end > tc_split_input(shrinker->best, calls))
        continue;
      size_t start = calls[end - span].start;
      trial = *shrinker->best;
      tc_splice(&trial, NULL, start,
                calls[end - 1].start + TC_CALL_HEADER + calls[end - 1].size - start, NULL, 0);
      keep_if_it_holds(shrinker);
    }
  }
}

static uint8_t *field_in(struct tc_sequence *input, const struct shrinker *shrinker) {
  return input->bytes + shrinker->call.start + TC_CALL_HEADER + shrinker->field.start;
}

static bool try_bytes(struct shrinker *shrinker, size_t offset, const void *bytes, size_t size) {
  trial = *shrinker->best;
  memcpy(field_in(&trial, shrinker) + offset, bytes, size);
  return keep_if_it_holds(shrinker);
}

static void shrink_integer(struct shrinker *shrinker) {
  const struct tc_type *type = shrinker->field.type;
  size_t size = tc_min(shrinker->field.size, sizeof(uint64_t));
  const uint8_t *bytes = field_in(shrinker->best, shrinker);
  bool is_negative = type && type->kind == TC_SIGNED && bytes[size - 1] >> 7;
  uint64_t value = is_negative ? UINT64_MAX : 0;
  memcpy(&value, bytes, size);
  uint64_t fails = 0;
  uint64_t holds = is_negative ? -value : value;
  for (uint64_t small = 0; small < tc_min(holds, 3); small++)
    if (try_bytes(shrinker, 0, &small, size))
      return;
  while (holds - fails > 1) {
    uint64_t middle = fails + (holds - fails) / 2;
    value = is_negative ? -middle : middle;
    *(try_bytes(shrinker, 0, &value, size) ? &holds : &fails) = middle;
  }
}

static void shrink_real(struct shrinker *shrinker) {
  size_t size = shrinker->field.size;
  double now = (double)tc_float_at(field_in(shrinker->best, shrinker), size);
  const double simpler[] = {0, 1, -1, 2, 3, 10, trunc(now), trunc(now * 10) / 10};
  for (size_t i = 0; i < sizeof simpler / sizeof *simpler; i++) {
    float single = (float)simpler[i];
    if (simpler[i] == now ||
        try_bytes(shrinker, 0, size == sizeof single ? (const void *)&single : &simpler[i], size))
      return;
  }
}

/* One cut at most, since it moves the fields after it. */
static bool shorten_blob(struct shrinker *shrinker) {
  size_t size = shrinker->field.size;
  const uint8_t *bytes = field_in(shrinker->best, shrinker);
  uint8_t shorter[TC_LONGEST_BLOB];
  for (size_t cut = size; cut > 0; cut /= 2) {
    for (size_t end = size; end >= cut; end -= cut) {
      memcpy(shorter, bytes, end - cut);
      memcpy(shorter + end - cut, bytes + end, size - end);
      trial = *shrinker->best;
      if (tc_replace_blob(&trial, &shrinker->call, &shrinker->field, shorter, size - cut) &&
          keep_if_it_holds(shrinker))
        return true;
    }
  }
  return false;
}

/* A buffer may state its own length, and then only shrinks together with that byte. */
static bool shorten_with_length_byte(struct shrinker *shrinker) {
  size_t size = shrinker->field.size;
  uint8_t shorter[TC_LONGEST_BLOB];
  for (size_t at = 0; at < tc_min(size, 8); at++) {
    for (size_t cut = tc_min(field_in(shrinker->best, shrinker)[at], size - at - 1); cut;
         cut /= 2) {
      memcpy(shorter, field_in(shrinker->best, shrinker), size);
      shorter[at] -= cut;
      trial = *shrinker->best;
      if (tc_replace_blob(&trial, &shrinker->call, &shrinker->field, shorter, size - cut) &&
          keep_if_it_holds(shrinker))
        return true;
    }
  }
  return false;
}

static void simplify_bytes(struct shrinker *shrinker) {
  bool is_text = shrinker->field.type && shrinker->field.type->kind == TC_CHAR;
  const uint8_t simplest[] = {is_text ? 'a' : 0, is_text ? 'z' : 1};
  trial = *shrinker->best;
  memset(field_in(&trial, shrinker), 0, shrinker->field.size);
  if (shrinker->field.kind == TC_FIXED_BLOB && keep_if_it_holds(shrinker))
    return;
  for (size_t i = 0; i < shrinker->field.size; i++) {
    uint8_t byte = field_in(shrinker->best, shrinker)[i];
    for (size_t j = 0; j < sizeof simplest && byte && byte != simplest[j]; j++)
      if (try_bytes(shrinker, i, &simplest[j], 1))
        break;
  }
}

/* Returns whether the same field is worth another look. */
static bool shrink_field(struct shrinker *shrinker) {
  const struct tc_field *field = &shrinker->field;
  if (field->kind == TC_SIZED_BLOB &&
      (shorten_blob(shrinker) || shorten_with_length_byte(shrinker)))
    return true;
  if (field->kind == TC_SIZED_BLOB || field->kind == TC_FIXED_BLOB)
    simplify_bytes(shrinker);
  else if (field->type && field->type->kind == TC_FLOAT)
    shrink_real(shrinker);
  else
    shrink_integer(shrinker);
  return false;
}

static void shrink_call(struct shrinker *shrinker, size_t index) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t field = 0; shrinker->tries_left > 0; field += !shrink_field(shrinker)) {
    if (index >= tc_split_input(shrinker->best, calls) ||
        !tc_decode_for_change(shrinker->best, &calls[index], &decoded) ||
        field >= decoded.field_count)
      return;
    shrinker->call = calls[index];
    shrinker->field = decoded.fields[field];
  }
}

void tc_shrink(struct tc_sequence *input, bool (*holds)(const struct tc_sequence *)) {
  struct shrinker shrinker = {.best = input, .holds = holds, .tries_left = MOST_TRIES};
  do {
    shrinker.has_progressed = false;
    drop_calls(&shrinker);
    for (size_t i = 0; i < TC_MOST_CALLS; i++)
      shrink_call(&shrinker, i);
  } while (shrinker.has_progressed && shrinker.tries_left > 0);
}
