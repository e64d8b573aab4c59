/* Makes a witness small. It prefers, in this order: fewer calls; then within each call, from the
 * first field to the last, shorter buffers and numbers nearer zero. The number of tries is bounded,
 * and no clock is involved, so the same input always shrinks to the same result. */
#include "compare/values.h"
#include "input.h"

#include <math.h>
#include <string.h>

enum { MOST_TRIES = 4000 };

/* A large input counts as several tries. */
enum { BYTES_OF_A_TRY = 2048, DEAREST_TRY = 32 };

struct shrinker {
  struct tc_sequence *best;
  struct tc_test test;
  int tries_left;
  bool has_progressed;
  struct tc_call call;
  struct tc_field field;
};

static struct tc_sequence trial;
static struct tc_decoded decoded;

static bool passes(const struct shrinker *shrinker, struct tc_input input) {
  return shrinker->test.passes(shrinker->test.context, input);
}

static bool keep_if_it_holds(struct shrinker *shrinker) {
  bool is_same = trial.size == shrinker->best->size &&
                 memcmp(trial.bytes, shrinker->best->bytes, trial.size) == 0;
  if (is_same || shrinker->tries_left <= 0)
    return false;
  shrinker->tries_left -=
      (int)tc_min(1 + tc_repeated_bytes(trial.bytes, trial.size) / BYTES_OF_A_TRY, DEAREST_TRY);
  if (!passes(shrinker, tc_view(&trial)))
    return false;
  tc_load(shrinker->best, tc_view(&trial));
  shrinker->has_progressed = true;
  return true;
}

/* Dropping a call that made an object shifts the selectors of the later objects. So this tries
 * again with every selector at zero, the likeliest value. */
static void drop_and_reselect(struct shrinker *shrinker) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t i = 0; i < tc_split_input(tc_view(&trial), calls); i++)
    for (size_t j = 0; tc_decode_for_change(&trial, &calls[i], &decoded) && j < decoded.link_count;
         j++)
      if (tc_is_object_role(decoded.links[j]->member) && decoded.links[j]->choice_field)
        trial.bytes[calls[i].start + TC_CALL_HEADER +
                    decoded.fields[decoded.links[j]->choice_field - 1].start] &= ~TC_SELECTOR_BITS;
  keep_if_it_holds(shrinker);
}

/* Drops runs of calls, since some can only go together, such as a push and its pop. */
static void drop_calls(struct shrinker *shrinker) {
  struct tc_call calls[TC_MOST_CALLS];
  for (size_t span = TC_MOST_CALLS / 2; span > 0; span = span > 8 ? span / 2 : span - 1) {
    for (size_t end = tc_split_input(tc_view(shrinker->best), calls); end >= span;
         end -= span > 8 ? span : 1) {
      if (end > tc_split_input(tc_view(shrinker->best), calls))
        continue;
      size_t start = calls[end - span].start;
      tc_load(&trial, tc_view(shrinker->best));
      tc_splice(&trial, NULL, start, tc_end_of(&calls[end - 1]) - start, NULL, 0);
      if (!keep_if_it_holds(shrinker) && span == 1 && calls[end - 1].callable->makes)
        drop_and_reselect(shrinker);
    }
  }
}

static uint8_t *field_in(struct tc_sequence *input, const struct shrinker *shrinker) {
  return input->bytes + shrinker->call.start + TC_CALL_HEADER + shrinker->field.start;
}

static bool try_bytes(struct shrinker *shrinker, size_t offset, const void *bytes, size_t size) {
  tc_load(&trial, tc_view(shrinker->best));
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

static void shrink_choices(struct shrinker *shrinker) {
  const uint8_t now = *field_in(shrinker->best, shrinker);
  const uint8_t mode = now & ~TC_SELECTOR_BITS;
  const uint8_t simpler[] = {0, 1, 2, 3, now & TC_SELECTOR_BITS, mode, mode + 1};
  for (size_t i = 0; i < sizeof simpler && simpler[i] != now; i++)
    if (try_bytes(shrinker, 0, &simpler[i], 1))
      return;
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
      tc_load(&trial, tc_view(shrinker->best));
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
      tc_load(&trial, tc_view(shrinker->best));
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
  tc_load(&trial, tc_view(shrinker->best));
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

static bool try_blob(void *context, struct tc_input blob) {
  struct shrinker *shrinker = context;
  tc_load(&trial, tc_view(shrinker->best));
  if (!tc_replace_blob(&trial, &shrinker->call, &shrinker->field, blob.bytes, blob.size) ||
      !keep_if_it_holds(shrinker))
    return false;
  shrinker->call.size += blob.size - shrinker->field.size;
  shrinker->field.size = blob.size;
  return true;
}

/* Returns whether the same field is worth another look. */
static bool shrink_field(struct shrinker *shrinker) {
  const struct tc_field *field = &shrinker->field;
  const struct tc_input blob = {field_in(shrinker->best, shrinker), field->size};
  if (field->kind == TC_SIZED_BLOB &&
      tc_read_pattern(blob.bytes, blob.size, &(struct tc_pattern){0})) {
    tc_shrink_pattern(blob, (struct tc_test){try_blob, shrinker});
    return false;
  }
  if (field->kind == TC_SIZED_BLOB &&
      (shorten_blob(shrinker) || shorten_with_length_byte(shrinker)))
    return true;
  if (field->kind == TC_SIZED_BLOB || field->kind == TC_FIXED_BLOB)
    simplify_bytes(shrinker);
  else if (field->kind == TC_CHOICE_FIELD)
    shrink_choices(shrinker);
  else if (field->type && field->type->kind == TC_FLOAT)
    shrink_real(shrinker);
  else
    shrink_integer(shrinker);
  return false;
}

/* Tries one call in place of a repeated one: add(500) may act like 100 rounds of add(5). With
 * `.counting`, the argument becomes the number of the last counted round instead. */
static void replace_rounds(struct shrinker *shrinker, struct tc_call *call) {
  static struct tc_decoded repeated;
  if (!tc_decode_for_change(shrinker->best, call, &repeated) || repeated.tail.times == 1)
    return;
  const size_t manner = repeated.tail.manner_field - 1u;
  for (size_t i = 0; i < tc_min(manner, TC_MOST_PARAMETERS); i++) {
    const struct tc_field *field = &repeated.fields[i];
    uint8_t *arguments = trial.bytes + call->start + TC_CALL_HEADER;
    uint64_t number = 0;
    if (field->kind != TC_NUMBER_FIELD || field->size > sizeof number ||
        (field->type->kind != TC_SIGNED && field->type->kind != TC_UNSIGNED))
      continue;
    tc_load(&trial, tc_view(shrinker->best));
    memcpy(&number, arguments + field->start, field->size);
    number = repeated.tail.counting ? (repeated.tail.times - 2) * repeated.tail.counting
                                    : tc_max(number, 1) * repeated.tail.times;
    memcpy(arguments + field->start, &number, field->size);
    memset(arguments + repeated.fields[manner].start, 0,
           call->size - repeated.fields[manner].start);
    if (keep_if_it_holds(shrinker))
      return;
  }
}

/* Lowers an array's count and cuts out the elements too. Lowering the count alone would misplace
 * the `.length` field, which comes after them. */
static bool shorten_array(struct shrinker *shrinker, const struct tc_value *array) {
  const uint8_t count = array->count;
  const size_t start = shrinker->call.start + TC_CALL_HEADER + shrinker->field.start + 1;
  const size_t each = count ? decoded.fields[array->field].size : 0;
  for (size_t cut = count; cut > 0 && array->parts->kind == TC_SCALAR; cut /= 2) {
    for (size_t end = count; end >= cut; end -= cut) {
      tc_load(&trial, tc_view(shrinker->best));
      *field_in(&trial, shrinker) = count - cut;
      if (tc_splice(&trial, &shrinker->call, start + (end - cut) * each, cut * each, NULL, 0) &&
          keep_if_it_holds(shrinker))
        return true;
    }
  }
  return false;
}

static const struct tc_value *long_array_counted_by(size_t field) {
  for (uint32_t i = 0; i < decoded.arguments.count; i++)
    if (tc_is_lengthened(&decoded, i) && decoded.arguments.parts[i].field == field + 1)
      return &decoded.arguments.parts[i];
  return NULL;
}

/* Lowers the number of rounds. shrink_integer will not do, since zero selects a default number. It
 * first tries the number modulo 256, which leaves an 8-bit counter with the same value. */
static void lower_rounds(struct shrinker *shrinker, int holds) {
  enum { WRAP = 256 };
  for (int fewer = holds % WRAP; fewer < holds && fewer < 2 * WRAP; fewer += WRAP)
    holds = fewer > 1 && try_bytes(shrinker, 0, &fewer, sizeof fewer) ? fewer : holds;
  for (int fails = 1; holds - fails > 1;) {
    const int middle = fails == 1 ? 2 : fails + (holds - fails) / 2;
    *(try_bytes(shrinker, 0, &middle, sizeof middle) ? &holds : &fails) = middle;
  }
}

static void shrink_call(struct shrinker *shrinker, size_t index) {
  struct tc_call calls[TC_MOST_CALLS];
  if (index < tc_split_input(tc_view(shrinker->best), calls))
    replace_rounds(shrinker, &calls[index]);
  for (size_t field = 0; shrinker->tries_left > 0;) {
    if (index >= tc_split_input(tc_view(shrinker->best), calls) ||
        !tc_decode_for_change(shrinker->best, &calls[index], &decoded) ||
        field >= decoded.field_count)
      return;
    shrinker->call = calls[index];
    shrinker->field = decoded.fields[field];
    const bool is_rounds = decoded.tail.times > 1 && field == decoded.tail.manner_field;
    if (long_array_counted_by(field) && shorten_array(shrinker, long_array_counted_by(field)))
      continue;
    if (is_rounds)
      lower_rounds(shrinker, (int)decoded.tail.times);
    field += is_rounds || !shrink_field(shrinker);
  }
}

static size_t cut_bytes(struct shrinker *shrinker, uint8_t *bytes, size_t size) {
  static uint8_t shorter[TC_HARNESS_INPUT_BYTES];
  for (size_t cut = size / 2 + 1; cut > 0; cut = cut > 8 ? cut / 2 : cut - 1) {
    for (size_t end = size; end >= cut && shrinker->tries_left-- > 0;
         end -= tc_min(end, cut > 8 ? cut : 1)) {
      memcpy(shorter, bytes, end - cut);
      memcpy(shorter + end - cut, bytes + end, size - end);
      if (!passes(shrinker, (struct tc_input){shorter, size - cut}))
        continue;
      memcpy(bytes, shorter, size -= cut);
      end -= cut > 8 ? 0 : cut - 1;
      shrinker->has_progressed = true;
    }
  }
  return size;
}

struct tc_input tc_shrink_bytes(struct tc_input input, struct tc_test test) {
  static uint8_t bytes[TC_HARNESS_INPUT_BYTES];
  struct shrinker shrinker = {.test = test, .tries_left = MOST_TRIES};
  size_t size = input.size;
  memmove(bytes, input.bytes, size);
  do {
    shrinker.has_progressed = false;
    size = cut_bytes(&shrinker, bytes, size);
  } while (shrinker.has_progressed);
  for (size_t i = 0; i < size && shrinker.tries_left-- > 0; i++) {
    uint8_t byte = bytes[i];
    bytes[i] = byte >= '0' && byte <= '9' ? '1' : 'a';
    if (bytes[i] != byte && !passes(&shrinker, (struct tc_input){bytes, size}))
      bytes[i] = byte;
  }
  return (struct tc_input){bytes, size};
}

struct tc_input tc_shrink_calls(struct tc_input input, struct tc_test test) {
  static struct tc_sequence best;
  struct shrinker shrinker = {.best = &best, .test = test, .tries_left = MOST_TRIES};
  tc_load(&best, input);
  do {
    shrinker.has_progressed = false;
    drop_calls(&shrinker);
    for (size_t i = 0; i < TC_MOST_CALLS; i++)
      shrink_call(&shrinker, i);
  } while (shrinker.has_progressed && shrinker.tries_left > 0);
  return tc_view(&best);
}
