/* Generated callbacks. Each is one of a few functions that take every argument register, so any
 * signature of scalars and pointers fits. prelude.c prints the same behaviour as C. */
#include "calls.h"
#include "compare/values.h"
#include "support/asan.h"

#include <string.h>

/* This struct is returned in rax and xmm0, so it serves both integer and floating results. */
struct answer {
  uint64_t integer;
  double real;
};

static struct tc_caller *registered; /* the project passes a callback no context of ours */
static struct tc_callback callbacks[TC_MOST_CALLBACKS];
static size_t callback_count;
static size_t first_hooked_block;
static uint8_t store[TC_SIDES][TC_STORE_BYTES]; /* for readers and writers that take an offset */
static bool has_stored;

/* Adds the callbacks for functions that the project's user must define. They come first, and exist
 * in every input. */
static void add_supplied_functions(void) {
  const struct tc_type *functions = __twincall_supplies.functions;
  for (uint32_t i = 0; functions && i < functions->member_count; i++) {
    struct tc_callback *callback = &callbacks[callback_count++];
    memset(callback, 0, offsetof(struct tc_callback, bytes));
    callback->member = &tc_members_of(functions)[i];
    callback->signature = tc_target_of(tc_type_of(callback->member));
    callback->choices = TC_SAYS_YES;
    callback->is_supplied = true;
    first_hooked_block = callback->member->variety == TC_ALLOCATES ? 0 : first_hooked_block;
  }
}

void tc_forget_callbacks(void) {
  callback_count = 0;
  first_hooked_block = SIZE_MAX;
  add_supplied_functions();
  if (has_stored)
    memset(store, 0, sizeof store);
  has_stored = false;
}

struct tc_callback *tc_callback_at(int index) {
  return (size_t)index < callback_count ? &callbacks[index] : NULL;
}

/* Whether an existing callback can serve for this value too. It must answer alike, and must not
 * depend on how often it was called. */
static bool answers_like(const struct tc_callback *callback, const struct tc_value *value) {
  return callback->member == value->member && callback->choices == value->choices &&
         value->member->variety != TC_READS && !callback->first_answers && !value->count &&
         !callback->inner.callable && !(value->inner && value->inner->callable) &&
         (!value->bytes ||
          memcmp(&callback->later_answer, value->bytes, sizeof callback->later_answer) == 0);
}

int tc_add_callback(const struct tc_sides *sides, const struct tc_value *value) {
  for (size_t i = 0; i < callback_count; i++)
    if (answers_like(&callbacks[i], value))
      return (int)i;
  if (callback_count == TC_MOST_CALLBACKS)
    return TC_NONE;
  struct tc_callback *callback = &callbacks[callback_count];
  memset(callback, 0, offsetof(struct tc_callback, bytes));
  callback->member = value->member;
  callback->signature = tc_target_of(value->type);
  callback->choices = value->choices;
  if (value->inner)
    callback->inner = *value->inner;
  if (value->member->variety == TC_READS) {
    callback->size = value->count;
    memcpy(callback->bytes, value->bytes, value->count);
  } else if (value->bytes) {
    callback->first_answers = value->count;
    memcpy(&callback->later_answer, value->bytes, sizeof callback->later_answer);
  } else if (value->member->variety == TC_ALLOCATES) {
    first_hooked_block = tc_min(first_hooked_block, sides->thread->heap.blocks.count);
  }
  return (int)callback_count++;
}

/* The upper bits of a register mean nothing for a narrower argument. */
uint64_t tc_word_of(const uint8_t *frame, const struct tc_member *parameter) {
  const struct tc_type *type = parameter ? tc_type_of(parameter) : NULL;
  if (!type)
    return 0;
  unsigned spare = 64 - 8 * tc_min(type->size, sizeof(uint64_t));
  uint64_t word = *(const uint64_t *)(frame + parameter->position / 8) << spare;
  return type->kind == TC_SIGNED || type->kind == TC_CHAR ? (uint64_t)((int64_t)word >> spare)
                                                          : word >> spare;
}

static uint64_t word_with_role(const struct tc_type *signature, const uint8_t *frame,
                               enum tc_role role) {
  return tc_word_of(frame, tc_member_with_role(signature, role));
}

size_t tc_size_of_buffer(const struct tc_type *signature, const uint8_t *frame) {
  size_t size = word_with_role(signature, frame, TC_LENGTH);
  bool has_factor = tc_member_with_role(signature, TC_ELEMENT_SIZE);
  if (has_factor &&
      __builtin_mul_overflow(size, word_with_role(signature, frame, TC_ELEMENT_SIZE), &size))
    return SIZE_MAX;
  return size;
}

static bool is_item(const struct tc_sides *sides, uintptr_t address) {
  const struct tc_block *block = tc_block_around(sides, address);
  return block && tc_note_of(sides, block)->item;
}

static double number_in(const void *bytes, const struct tc_type *type) {
  if (type->kind == TC_FLOAT)
    return (double)tc_float_at(bytes, type->size);
  uint64_t word = 0;
  memcpy(&word, bytes, tc_min(type->size, sizeof word));
  unsigned spare = 64 - 8 * tc_min(type->size, sizeof word);
  return type->kind == TC_UNSIGNED ? (double)word : (double)((int64_t)(word << spare) >> spare);
}

const struct tc_type *tc_key_type(const struct tc_caller *caller, const struct tc_type *pointee) {
  static const struct tc_type narrow = {.size = 1, .kind = TC_UNSIGNED};
  static const struct tc_type usual = {.size = sizeof(int), .kind = TC_SIGNED};
  if (!pointee)
    return caller->stock.element_size && caller->stock.element_size < sizeof(int) ? &narrow
                                                                                  : &usual;
  while (pointee && pointee->kind == TC_STRUCT)
    pointee = pointee->member_count ? tc_type_of(tc_members_of(pointee)) : NULL;
  return pointee && (tc_is_integer(pointee) || pointee->kind == TC_FLOAT) ? pointee : NULL;
}

/* What is compared and hashed: the first number of what a pointer leads to. */
static double key_of(const struct tc_caller *caller, struct tc_callback *callback,
                     const uint8_t *frame, const struct tc_member *parameter) {
  const struct tc_type *type = tc_type_of(parameter);
  if (type->kind != TC_POINTER)
    return number_in(frame + parameter->position / 8, type);
  uintptr_t address = tc_word_of(frame, parameter);
  const struct tc_type *key = tc_key_type(caller, tc_target_of(type));
  if (!key || !address)
    return 0;
  if (!tc_target_of(type) && !is_item(caller->sides, address) && address % sizeof address == 0 &&
      !__asan_region_is_poisoned((void *)address, sizeof address) &&
      is_item(caller->sides, *(const uintptr_t *)address)) {
    address = *(const uintptr_t *)address;
    callback->gets_addresses = true;
  }
  tc_will_read((void *)address, key->size);
  return number_in((void *)address, key);
}

static int order_of(const struct tc_caller *caller, struct tc_callback *callback,
                    const uint8_t *frame) {
  const struct tc_member *first = tc_member_with_role(callback->signature, TC_ITEM);
  const struct tc_type *pointee =
      tc_type_of(first)->kind == TC_POINTER ? tc_target_of(tc_type_of(first)) : NULL;
  if (pointee && pointee->kind == TC_CHAR) {
    const char *text[] = {(char *)tc_word_of(frame, first), (char *)tc_word_of(frame, first + 1)};
    tc_will_read_string(text[0], SIZE_MAX);
    tc_will_read_string(text[1], SIZE_MAX);
    int order = text[0] && text[1] ? strcmp(text[0], text[1]) : 0;
    return (order > 0) - (order < 0);
  }
  double keys[] = {key_of(caller, callback, frame, first),
                   key_of(caller, callback, frame, first + 1)};
  return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

/* A block that the project frees through a callback must have come from one. Exempt are the
 * caller's own blocks, and those from before there was an allocating callback. */
static void release_through_hook(const struct tc_sides *sides, void *address) {
  const struct tc_block *block = tc_block_around(sides, (uintptr_t)address);
  bool is_exempt = block && block->allocator != TC_GENERATED_HOOK &&
                   (tc_note_of(sides, block)->is_callers ||
                    (size_t)(block - tc_heap_blocks(&sides->thread->heap)) < first_hooked_block);
  tc_release(is_exempt ? block->allocator : TC_GENERATED_HOOK, address);
}

static void *allocate(const struct tc_sides *sides, const struct tc_type *signature,
                      const uint8_t *frame) {
  void *before = (void *)word_with_role(signature, frame, TC_BUFFER);
  size_t size = tc_size_of_buffer(signature, frame);
  bool only_frees =
      !tc_target_of(signature) || (size == 0 && tc_member_with_role(signature, TC_BUFFER));
  void *block =
      only_frees || tc_fails(TC_ALLOCATION, size) ? NULL : tc_allocate(TC_GENERATED_HOOK, size, 0);
  size_t kept = block && before ? tc_min(size, tc_usable_size(before)) : 0;
  if (block && tc_member_with_role(signature, TC_ELEMENT_SIZE)) {
    tc_will_write(block, size);
    memset(block, 0, size);
  } else if (kept) {
    tc_will_read(before, kept);
    tc_will_write(block, kept);
    memcpy(block, before, kept);
  }
  if (before && (block || only_frees))
    release_through_hook(sides, before);
  return block;
}

/* What a reader or a writer returns. An int could be a count or a status where 0 is success, and
 * the type does not say which, so the input chooses. */
static uint64_t answer_to_transfer(const struct tc_sides *sides, const struct tc_callback *callback,
                                   const uint8_t *frame, size_t done) {
  const struct tc_type *signature = callback->signature;
  const struct tc_type *result = tc_target_of(signature);
  if (!result || result->kind == TC_BOOL)
    return done == tc_size_of_buffer(signature, frame) ||
           !tc_member_with_role(signature, TC_LENGTH);
  if (tc_member_with_role(signature, TC_ELEMENT_SIZE))
    done /= tc_max(word_with_role(signature, frame, TC_LENGTH), 1);
  bool says_count = !(callback->choices & TC_SAYS_YES) == sides->trial->flips_answers;
  return !tc_guesses_answer(callback) || says_count ? done : 0;
}

bool tc_guesses_answer(const struct tc_callback *callback) {
  const struct tc_type *signature = callback->signature;
  const struct tc_type *result = tc_target_of(signature);
  return result && result->size < sizeof(size_t) && result->kind != TC_BOOL &&
         (callback->member->variety == TC_WRITES || tc_member_with_role(signature, TC_OFFSET) ||
          tc_member_with_role(signature, TC_AMOUNT));
}

bool tc_reads_lines(const struct tc_type *signature) {
  return tc_target_of(signature) && tc_target_of(signature)->kind == TC_POINTER &&
         tc_target_of(tc_target_of(signature)) &&
         tc_target_of(tc_target_of(signature))->kind == TC_CHAR;
}

static char *read_line(enum tc_side side, struct tc_callback *callback, const uint8_t *frame) {
  char *line = (char *)word_with_role(callback->signature, frame, TC_BUFFER);
  int64_t room = (int64_t)word_with_role(callback->signature, frame, TC_LENGTH);
  const uint8_t *rest = callback->bytes + callback->progress[side];
  if (!line || room < 1 || callback->progress[side] == callback->size)
    return NULL;
  size_t size = tc_min((size_t)room - 1, callback->size - callback->progress[side]);
  const uint8_t *end = memchr(rest, '\n', size);
  size = end ? (size_t)(end + 1 - rest) : size;
  tc_will_write(line, size + 1);
  memcpy(line, rest, size);
  line[size] = '\0';
  callback->progress[side] += size;
  return line;
}

/* For a callback that reports its count through a pointer. Its result is a status, 0 or 1. */
static uint64_t report_amount(const struct tc_sides *sides, const struct tc_callback *callback,
                              const uint8_t *frame, uint64_t done) {
  const struct tc_member *amount = tc_member_with_role(callback->signature, TC_AMOUNT);
  void *place = (void *)tc_word_of(frame, amount);
  if (place) {
    tc_will_write(place, tc_target_of(tc_type_of(amount))->size);
    memcpy(place, &done, tc_target_of(tc_type_of(amount))->size);
  }
  return !tc_guesses_answer(callback) ||
         !(callback->choices & TC_SAYS_YES) == sides->trial->flips_answers;
}

/* Failure is -1 only for a signed result. In an unsigned one, that would read as a huge count. */
int tc_answer_of_failure(const struct tc_callback *callback) {
  const struct tc_type *result = tc_target_of(callback->signature);
  if (tc_member_with_role(callback->signature, TC_AMOUNT))
    return tc_guesses_answer(callback) && !(callback->choices & TC_SAYS_YES);
  return result->kind == TC_SIGNED ? -1 : 0;
}

bool tc_can_fail(const struct tc_callback *callback) {
  const struct tc_type *result = tc_target_of(callback->signature);
  return result &&
         (result->kind == TC_SIGNED || result->kind == TC_UNSIGNED || result->kind == TC_BOOL);
}

static uint64_t transfer(const struct tc_sides *sides, struct tc_callback *callback,
                         const uint8_t *frame) {
  const struct tc_type *signature = callback->signature;
  enum tc_side side = sides->thread->side;
  uint8_t *buffer = (uint8_t *)word_with_role(signature, frame, TC_BUFFER);
  size_t size = tc_member_with_role(signature, TC_LENGTH) ? tc_size_of_buffer(signature, frame) : 1;
  bool reads = callback->member->variety == TC_READS;
  if (tc_can_fail(callback) && tc_fails(TC_CALLING_BACK, size))
    return (uint64_t)tc_answer_of_failure(callback);
  if (reads && tc_reads_lines(signature))
    return (uintptr_t)read_line(side, callback, frame);
  if (tc_member_with_role(signature, TC_OFFSET)) {
    size_t offset = word_with_role(signature, frame, TC_OFFSET);
    if (reads)
      tc_will_write(buffer, size);
    has_stored = true;
    for (size_t i = 0; buffer && i < size; i++)
      *(reads ? &buffer[i] : &store[side][(offset + i) % TC_STORE_BYTES]) =
          reads ? store[side][(offset + i) % TC_STORE_BYTES] : buffer[i];
  } else if (reads && buffer) {
    size = tc_min(size, callback->size - callback->progress[side]);
    tc_will_write(buffer, size);
    memcpy(buffer, callback->bytes + callback->progress[side], size);
    callback->progress[side] += size;
  }
  return (tc_member_with_role(signature, TC_AMOUNT) ? report_amount : answer_to_transfer)(
      sides, callback, frame, size);
}

const struct tc_member *tc_echoed_parameter(const struct tc_callback *callback) {
  const struct tc_type *signature = callback->signature;
  const struct tc_type *result = tc_target_of(signature);
  bool wants_pointer = result && result->kind == TC_POINTER;
  for (uint32_t i = signature->member_count;
       (wants_pointer || callback->choices & TC_ECHOES) && i-- > 0;) {
    const struct tc_type *type = tc_type_of(&tc_members_of(signature)[i]);
    if (type &&
        (wants_pointer ? type->kind == TC_POINTER && tc_target_of(type) == tc_target_of(result)
                       : type->kind != TC_POINTER &&
                             (type->kind == TC_FLOAT) == (result && result->kind == TC_FLOAT)))
      return &tc_members_of(signature)[i];
  }
  return NULL;
}

static struct answer visit(const struct tc_sides *sides, struct tc_callback *callback,
                           const uint8_t *frame) {
  const struct tc_type *result = tc_target_of(callback->signature);
  const struct tc_member *echoed = tc_echoed_parameter(callback);
  bool is_first = callback->progress[sides->thread->side]++ < callback->first_answers;
  if (!result || result->kind == TC_POINTER)
    return (struct answer){tc_word_of(frame, echoed), 0};
  if (result->kind != TC_FLOAT) {
    uint64_t sum = (is_first ? callback->choices & TC_SAYS_YES : callback->later_answer) +
                   (result->kind == TC_ENUM ? 0 : tc_word_of(frame, echoed));
    return (struct answer){result->kind == TC_BOOL ? sum & 1 : sum, 0};
  }
  struct answer answer = {0, is_first ? callback->choices & TC_SAYS_YES
                                      : number_in(&callback->later_answer, result)};
  answer.real += echoed ? number_in(frame + echoed->position / 8, tc_type_of(echoed)) : 0;
  if (result->size == sizeof(float))
    memcpy(&answer.real, &(float){(float)answer.real}, sizeof(float));
  return answer;
}

/* Makes the callback's own call into the project. The result is compared as if it had been passed
 * to a callback. */
static void call_back(struct tc_caller *caller, const struct tc_callback *callback,
                      const uint8_t *frame) {
  const struct tc_inner_call *inner = &callback->inner;
  const enum tc_side side = caller->sides->thread->side;
  if (!inner->callable || (inner->occasion && inner->occasion != callback->progress[side] + 1))
    return;
  const struct tc_type *result = tc_target_of(inner->callable->side[side].signature);
  uint64_t arguments[] = {tc_word_of(frame, tc_object_for(callback->signature, inner->callable)),
                          (uint64_t)inner->number};
  uint64_t answer = 0;
  inner->callable->side[side].run(arguments, &answer);
  if (!result)
    return;
  unsigned spare = result->kind == TC_UNSIGNED ? 0 : 64 - 8 * result->size;
  answer = (uint64_t)((int64_t)(answer << spare) >> spare);
  caller->on_callback(caller->context, inner->callable->name, TC_VISITS,
                      __twincall_supplies.readings[TC_READS_LONG], (const uint8_t *)&answer);
}

static void dispose(struct tc_caller *caller, const struct tc_type *signature,
                    const uint8_t *frame) {
  struct tc_sides *sides = caller->sides;
  const struct tc_block *block =
      tc_block_around(sides, word_with_role(signature, frame, TC_BUFFER));
  if (block && tc_note_of(sides, block)->item)
    caller->stock.objects[tc_note_of(sides, block)->item - 1].is_live = false;
}

static struct answer respond(struct tc_callback *callback, const uint8_t *frame) {
  struct tc_caller *caller = registered;
  struct tc_sides *sides = caller->sides;
  const struct tc_type *signature = callback->signature;
  caller->on_callback(caller->context, tc_name_at(&callback->member->name),
                      callback->member->variety, signature, frame);
  caller->has_guessed_answer |= tc_guesses_answer(callback);
  switch (callback->member->variety) {
  case TC_COMPARES:
    return (struct answer){(uint64_t)order_of(caller, callback, frame), 0};
  case TC_TESTS_EQUALITY:
    return (struct answer){order_of(caller, callback, frame) == 0, 0};
  case TC_TESTS_ORDER:
    return (struct answer){order_of(caller, callback, frame) < 0, 0};
  case TC_HASHES:
    return (struct answer){
        (uint64_t)(int64_t)key_of(caller, callback, frame, tc_member_with_role(signature, TC_ITEM)),
        0};
  case TC_ALLOCATES:
    return (struct answer){(uintptr_t)allocate(sides, signature, frame), 0};
  case TC_READS:
  case TC_WRITES:
    return (struct answer){transfer(sides, callback, frame), 0};
  case TC_DISPOSES:
    dispose(caller, signature, frame);
    return (struct answer){0};
  default:
    call_back(caller, callback, frame);
    return visit(sides, callback, frame);
  }
}

#define EACH_CALLBACK(X)                                                                           \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE(index)                                                                              \
  static struct answer callback##index(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, \
                                       uint64_t f, uint64_t g, uint64_t h, double s, double t,     \
                                       double u, double v, double w, double x, double y,           \
                                       double z) {                                                 \
    const struct {                                                                                 \
      uint64_t integers[TC_CALLBACK_WORDS];                                                        \
      double reals[TC_CALLBACK_WORDS];                                                             \
    } frame = {{a, b, c, d, e, f, g, h}, {s, t, u, v, w, x, y, z}};                                \
    return respond(&callbacks[index], (const uint8_t *)&frame);                                    \
  }
#define ROW(index)                                                                                 \
  {.name = "callback" #index,                                                                      \
   .uses = "",                                                                                     \
   .plain = (tc_code *)callback##index,                                                            \
   .clone = {(tc_code *)callback##index, (tc_code *)callback##index}},

EACH_CALLBACK(DEFINE)
static struct tc_function functions[TC_MOST_CALLBACKS] = {EACH_CALLBACK(ROW)};

tc_code *tc_address_of_callback(int index) {
  return functions[index].plain;
}

tc_code *__twincall_supplied(uint64_t index) {
  return tc_address_of_callback((int)index);
}

void tc_register_callbacks(struct tc_caller *caller) {
  static struct tc_module module;
  registered = caller;
  tc_forget_callbacks(); /* a constructor may call a supplied function */
  tc_register_functions(&module, functions, TC_MOST_CALLBACKS);
}
