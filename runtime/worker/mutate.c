/* Changes inputs with their types in mind. Within one field, libFuzzer's own mutations still apply,
 * which brings in its dictionary and the operands of the comparisons that it has seen. */
#include "input.h"

#include "memory.h"

#include "worker.h"
#include <float.h>
#include <math.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static uint64_t random_state;
static struct tc_decoded decoded;

static uint64_t random_word(void) {
  random_state += 0x9e3779b97f4a7c15u;
  return tc_mix(tc_mix(0, random_state), 0);
}

static size_t below(size_t limit) {
  return random_word() % limit;
}

static bool one_in(size_t count) {
  return below(count) == 0;
}

static uint64_t some_constant(void) {
  const struct tc_plan *plan = &__twincall_plan;
  return plan->constant_count ? plan->constants[below(plan->constant_count)] : below(256);
}

static uint64_t some_integer(uint64_t now, unsigned bits) {
  uint64_t near = one_in(2) ? 0 : below(3) - 1;
  switch (below(10)) {
  case 0:
    return below(4);
  case 1:
    return below(one_in(2) ? 20 : 300);
  case 2:
    return -below(20);
  case 3:
    return (one_in(2) ? 0 : (uint64_t)1 << (bits - 1)) + below(3) - 1;
  case 4:
    return ((uint64_t)1 << below(bits)) + near;
  case 5:
    return random_word() >> below(64);
  case 6:
    return now + below(17) - 8;
  case 7:
    return some_constant() * (one_in(2) ? below(32) : some_constant()) + near;
  default:
    return some_constant() + near;
  }
}

static double some_real(double now) {
  static const double edges[] = {0,           -0.0,     1,       0.5,          0.1,
                                 NAN,         INFINITY, DBL_MAX, DBL_MIN,      DBL_TRUE_MIN,
                                 DBL_EPSILON, FLT_MAX,  FLT_MIN, FLT_TRUE_MIN, 0x1p31,
                                 0x1p53,      0x1p63};
  double sign = one_in(3) ? -1 : 1;
  uint64_t constant = some_constant();
  double real;
  memcpy(&real, &constant, sizeof real);
  switch (below(7)) {
  case 0:
    return sign * edges[below(sizeof edges / sizeof *edges)];
  case 1:
    return sign * (double)below(one_in(2) ? 10 : 1000);
  case 2:
    return sign * (double)below(10000) / (one_in(2) ? 100 : 16);
  case 3:
    return sign * ldexp(1 + (double)below(1ul << 52) * 0x1p-52, (int)below(80) - 40);
  case 4:
    return one_in(2) ? nextafter(now, sign * INFINITY) : now + sign;
  default:
    return constant >> 32 && ~constant >> 32 ? real : (double)(int64_t)constant;
  }
}

static void change_real(uint8_t *bytes, size_t size) {
  float single;
  double twice;
  if (size == sizeof single) {
    memcpy(&single, bytes, size);
    single = (float)some_real(single);
  } else {
    memcpy(&twice, bytes, size);
    twice = some_real(twice);
  }
  memcpy(bytes, size == sizeof single ? (void *)&single : (void *)&twice, size);
}

/* Arguments must often equal one another, or nearly. */
static bool borrow_number(const uint8_t *arguments, const struct tc_field *field, uint64_t *value) {
  const struct tc_field *other = &decoded.fields[below(decoded.field_count)];
  if (other == field || other->kind == TC_CHOICE_FIELD)
    return false;
  *value = other->kind == TC_SIZED_BLOB ? other->size : 0;
  if (other->kind != TC_SIZED_BLOB)
    memcpy(value, arguments + other->start, tc_min(other->size, sizeof *value));
  *value += one_in(2) ? 0 : below(5) - 2;
  return true;
}

static void change_number(uint8_t *arguments, const struct tc_field *field) {
  uint8_t *bytes = arguments + field->start;
  const struct tc_type *type = field->type;
  size_t size = tc_min(field->size, sizeof(uint64_t));
  uint64_t value = 0;
  memcpy(&value, bytes, size);
  if (type->kind == TC_BOOL) {
    value ^= 1;
  } else if (type->kind == TC_ENUM && type->member_count) {
    value = tc_members_of(type)[below(type->member_count)].position;
  } else if (one_in(3)) {
    LLVMFuzzerMutate(bytes, field->size, field->size);
    return;
  } else if (!one_in(4) || !borrow_number(arguments, field, &value)) {
    if (type->kind == TC_FLOAT) {
      change_real(bytes, size);
      return;
    }
    value = some_integer(value, 8 * size);
  }
  memcpy(bytes, &value, size);
}

static uint8_t some_byte(const struct tc_field *field, size_t size) {
  if (one_in(3))
    return (uint8_t)some_constant();
  if (field->type && field->type->kind == TC_CHAR && !one_in(8))
    return ' ' + below('~' - ' ' + 1);
  return one_in(2) ? size - below(6) : random_word(); /* a byte often holds a length */
}

static size_t change_bytes(uint8_t *bytes, const struct tc_field *field, size_t most) {
  size_t size = field->size;
  if (size > 0 && !one_in(3))
    return LLVMFuzzerMutate(bytes, size, most);
  if (size > 0 && (one_in(2) || size == most)) {
    bytes[below(size)] = some_byte(field, size);
    return size;
  }
  size_t grown = tc_min(most, size + 1 + below(one_in(8) ? 300 : 8));
  while (size < grown)
    bytes[size++] = some_byte(field, grown);
  return size;
}

static void change_field(struct tc_sequence *input, const struct tc_call *call) {
  const struct tc_field *field = &decoded.fields[below(decoded.field_count)];
  uint8_t *arguments = input->bytes + call->start + TC_CALL_HEADER;
  uint8_t *bytes = arguments + field->start;
  uint8_t blob[TC_LONGEST_BLOB];
  switch (field->kind) {
  case TC_NUMBER_FIELD:
    change_number(arguments, field);
    break;
  case TC_CHOICE_FIELD:
    *bytes = random_word();
    break;
  case TC_COUNT_FIELD:
    *bytes = one_in(2) ? *bytes + 1u : below(one_in(8) ? 256 : 12);
    break;
  case TC_FIXED_BLOB:
    if (field->size)
      change_bytes(bytes, field, field->size);
    break;
  case TC_SIZED_BLOB: {
    const struct tc_field *other = &decoded.fields[below(decoded.field_count)];
    bool copies = other != field && other->kind == TC_SIZED_BLOB && one_in(3);
    size_t most = tc_min(TC_LONGEST_BLOB, field->size + (one_in(8) ? TC_LONGEST_BLOB : 32));
    memcpy(blob, copies ? arguments + other->start : bytes, (copies ? other : field)->size);
    tc_replace_blob(input, call, field, blob,
                    copies ? other->size : change_bytes(blob, field, most));
  }
  }
}

static void change_call(struct tc_sequence *input, size_t index, size_t changes) {
  struct tc_call calls[TC_MOST_CALLS];
  while (changes-- > 0 && index < tc_split_input(input, calls) &&
         tc_decode_for_change(input, &calls[index], &decoded) && decoded.field_count > 0)
    change_field(input, &calls[index]);
}

static bool has_state(const struct tc_callable *callable) {
  return callable->flags & TC_HAS_STATE ||
         tc_worker.has_had_effects[callable - __twincall_plan.callables];
}

static size_t end_of(const struct tc_call *call) {
  return call->start + TC_CALL_HEADER + call->size;
}

static void insert_call(struct tc_sequence *input, const struct tc_call *calls, size_t count,
                        size_t index) {
  const struct tc_plan *plan = &__twincall_plan;
  size_t at = index < count ? calls[index].start : count ? end_of(&calls[count - 1]) : 0;
  if (count > 0 && !one_in(3)) {
    const struct tc_call *model = &calls[one_in(2) ? tc_min(index, count - 1) : below(count)];
    uint8_t copy[TC_INPUT_BYTES];
    size_t size = end_of(model) - model->start;
    if (tc_splice(input, NULL, at, 0, memcpy(copy, input->bytes + model->start, size), size))
      change_call(input, index, below(2));
    return;
  }
  const struct tc_callable *callable = &plan->callables[below(plan->callable_count)];
  if (!(callable->flags & TC_IS_TARGET))
    callable = &plan->callables[below(plan->callable_count)];
  if (!has_state(callable))
    input->size = at = index = 0;
  if (tc_splice(input, NULL, at, 0, (uint16_t[]){tc_code_for(callable), 0}, TC_CALL_HEADER))
    change_call(input, index, below(8));
}

/* A sequence of calls without state could show nothing that they do not show alone. */
static bool stands_alone(const struct tc_call *calls, size_t count) {
  return count > 0 && !has_state(calls[0].callable);
}

/* What follows the last call means nothing, and that call may claim more bytes than there are. */
static size_t tidy(struct tc_sequence *input, struct tc_call calls[TC_MOST_CALLS]) {
  size_t count = tc_split_input(input, calls);
  count = stands_alone(calls, count) ? 1 : count;
  input->size = count ? end_of(&calls[count - 1]) : 0;
  if (count)
    tc_splice(input, &calls[count - 1], input->size, 0, NULL, 0);
  return count;
}

void tc_mutate(struct tc_sequence *input, unsigned seed) {
  struct tc_call calls[TC_MOST_CALLS];
  random_state = tc_mix(seed, 0);
  size_t count = tidy(input, calls);
  if (one_in(8) && (stands_alone(calls, count) || one_in(4))) {
    input->size = 0;
    insert_call(input, calls, 0, 0);
  } else if (count > 1 && one_in(8)) {
    const struct tc_call *dropped = &calls[below(count)];
    tc_splice(input, NULL, dropped->start, end_of(dropped) - dropped->start, NULL, 0);
  } else if (count > 0 && (stands_alone(calls, count) || count == TC_MOST_CALLS || !one_in(3))) {
    change_call(input, one_in(2) ? count - 1 : below(count), one_in(3) ? 2 + below(3) : 1);
  } else {
    insert_call(input, calls, count, one_in(2) ? count : below(count + 1));
  }
}

void tc_cross(struct tc_sequence *input, const struct tc_sequence *other, unsigned seed) {
  struct tc_call calls[TC_MOST_CALLS];
  struct tc_call others[TC_MOST_CALLS];
  random_state = tc_mix(seed, 1);
  size_t count = tidy(input, calls);
  size_t other_count = tc_split_input(other, others);
  if (stands_alone(calls, count) || stands_alone(others, other_count) || count == 0 ||
      other_count == 0) {
    tc_mutate(input, seed);
    return;
  }
  size_t from = others[below(other_count)].start;
  input->size = end_of(&calls[below(count)]);
  tc_splice(input, NULL, input->size, 0, other->bytes + from, other->size - from);
  tidy(input, calls);
}
