/* Decodes what tail.h describes, apart from the variable arguments. */
#include "decoder.h"

#include "support/memory.h"

#include <string.h>

static const struct tc_type integer = {.size = sizeof(int), .kind = TC_SIGNED};

uint8_t *tc_take_minor(struct decoder *decoder, enum tc_field_kind kind) {
  struct tc_decoded *out = decoder->out;
  bool is_number = kind == TC_NUMBER_FIELD;
  uint8_t *bytes =
      tc_take_field(decoder, kind, is_number ? &integer : NULL, is_number ? integer.size : 1);
  out->fields[out->field_count - 1].is_minor = true;
  return bytes;
}

int tc_take_integer(struct decoder *decoder) {
  int number;
  memcpy(&number, tc_take_minor(decoder, TC_NUMBER_FIELD), sizeof number);
  return number;
}

/* Numbers of rounds, mostly near where a narrow counter wraps. The last eight are used only if the
 * patch changed a layout or a variable, since long runs are slow. */
static size_t usual_times(unsigned detail) {
  static const uint32_t times[TC_MANNER_DETAIL + 1] = {
      256, 257, 128, 255, 129, 256, 17, 16, 65, 512, 1025, 4096, 32768, 65535, 65536, 65537};
  const uint64_t changed_data = TC_HAS_RELAID_TYPES | TC_HAS_RELAID_INTERFACE | TC_STARTS_DIFFERENT;
  return times[__twincall_plan.flags & changed_data ? detail : detail % 8];
}

/* The first buffer of bytes whose address the new side may remember; plus one, or 0. */
static uint32_t find_refillable(const struct tc_decoded *decoded) {
  for (uint32_t i = 0; i < decoded->arguments.count; i++) {
    const struct tc_value *value = &decoded->arguments.parts[i];
    if (tc_members_of(decoded->arguments.type)[i].uses & TC_KEPT && value->kind == TC_ADDRESS &&
        value->type->flags & TC_TARGET_IS_CONST && tc_is_byte(tc_target_of(value->type)) &&
        value->bytes && value->count > 0 && !value->pattern)
      return i + 1;
  }
  return 0;
}

static bool is_constant_text(const struct tc_type *type) {
  return type && type->kind == TC_POINTER && type->flags & TC_TARGET_IS_CONST &&
         tc_target_of(type) && tc_target_of(type)->kind == TC_CHAR;
}

static bool is_getter_for(const struct tc_callable *callable, const struct tc_member *object) {
  const struct tc_type *signature = callable->side[TC_NEW].signature;
  const struct tc_member *own = tc_members_of(signature);
  return signature->member_count == 1 && callable->side[TC_OLD].signature->member_count == 1 &&
         !(callable->flags & (TC_IS_VARIADIC | TC_SETS_FIELDS)) &&
         is_constant_text(tc_target_of(signature)) && own->role == object->role &&
         own->variety == object->variety && tc_type_of(own)->kind == TC_POINTER &&
         !(own->uses & (TC_ENDS_OBJECT | TC_FREED));
}

/* Picks a getter whose text is passed back to the call, as in `set_name(user, name_of(user))`. */
static void decode_giving_back(struct tc_decoded *out, unsigned detail) {
  const struct tc_member *parameters = tc_members_of(out->arguments.type);
  const struct tc_value *values = out->arguments.parts;
  uint32_t text = 1;
  while (text < out->arguments.count &&
         !(values[text].kind == TC_ADDRESS && is_constant_text(values[text].type) &&
           !parameters[text].length && !(parameters[text].uses & TC_KEPT)))
    text++;
  if (text >= out->arguments.count || values->kind != TC_LINKED || parameters->role != TC_OBJECT ||
      values->type->kind != TC_POINTER || parameters->uses & (TC_ENDS_OBJECT | TC_FREED) ||
      out->callable->flags & TC_IS_VARIADIC)
    return;
  const struct tc_callable *getters[TC_MANNER_DETAIL + 1];
  size_t count = 0;
  for (size_t i = 0; i < __twincall_plan.callable_count && count <= TC_MANNER_DETAIL; i++)
    if (is_getter_for(&__twincall_plan.callables[i], parameters))
      getters[count++] = &__twincall_plan.callables[i];
  out->tail.getter = count ? getters[detail % count] : NULL;
  out->tail.given_back = text;
}

static void decode_manner(struct decoder *decoder) {
  struct tc_decoded *out = decoder->out;
  struct tc_tail *tail = &out->tail;
  const uint64_t pointless = out->callable->flags & TC_HAS_STATE ? 0 : TC_MAY_REPEAT | TC_MAY_KEEP;
  const uint64_t flags = out->callable->flags & ~pointless;
  if (!(flags & (TC_MAY_REPEAT | TC_MAY_KEEP | TC_MAY_ALIAS)))
    return;
  const unsigned manner = *tc_take_minor(decoder, TC_CHOICE_FIELD);
  const unsigned detail = manner & TC_MANNER_DETAIL;
  tail->manner_field = out->field_count;
  out->fields[out->field_count - 1].is_minor =
      !(out->callable->weight && flags & (TC_MAY_KEEP | TC_MAY_ALIAS));
  if (manner >= TC_REPEATS && flags & TC_MAY_REPEAT) {
    int stated = tc_take_integer(decoder);
    tail->times = stated > 0 && stated <= TC_MOST_REPEATS ? (size_t)stated : usual_times(detail);
  } else if (manner >= TC_THEN_FREES) {
    if (manner >= TC_REFILLS && flags & TC_MAY_REPEAT && flags & TC_MAY_KEEP)
      tail->refilled = find_refillable(out);
    tail->then_frees = flags & TC_MAY_KEEP && !tail->refilled;
  } else if (manner >= TC_OVERLAPS && flags & TC_MAY_ALIAS) {
    tail->overlaps = true;
    tail->distance = flags & TC_MAY_OVERLAP ? (int)(detail ^ 8) - 8 : 0;
  } else if (manner >= TC_GIVES_BACK && flags & TC_MAY_KEEP) {
    decode_giving_back(out, detail);
  }
}

bool tc_find_overlap(const struct tc_decoded *decoded, uint32_t index[static 2]) {
  size_t found = 0;
  for (uint32_t i = 0; decoded->tail.overlaps && i < decoded->arguments.count && found < 2; i++)
    if (tc_members_of(decoded->arguments.type)[i].flags & TC_MEMBER_MAY_OVERLAP &&
        decoded->arguments.parts[i].kind == TC_ADDRESS && decoded->arguments.parts[i].capacity)
      index[found++] = i;
  return found == 2;
}

static bool points_to_struct(const struct tc_type *type, const char *name) {
  return type && type->kind == TC_POINTER && tc_target_of(type) && *name &&
         tc_is_same_name(tc_name_at(&tc_target_of(type)->name), name);
}

const struct tc_descriptor *tc_descriptor_for(const struct tc_type *pointer, unsigned choice) {
  const struct tc_supplies *supplies = &__twincall_supplies;
  size_t count = 0;
  for (size_t i = 0; i < supplies->descriptor_count; i++)
    count += points_to_struct(pointer, supplies->descriptors[i].type_name);
  for (size_t i = 0, left = count ? choice / 2 % count : 0; i < supplies->descriptor_count; i++)
    if (points_to_struct(pointer, supplies->descriptors[i].type_name) && left-- == 0)
      return &supplies->descriptors[i];
  return NULL;
}

/* Decodes whether a public constant, such as `&sha256_desc`, replaces the generated struct. */
static void decode_descriptor(struct decoder *decoder, uint32_t index) {
  struct tc_decoded *out = decoder->out;
  const struct tc_member *parameter = &tc_members_of(out->arguments.type)[index];
  struct tc_value *value = &out->arguments.parts[index];
  const unsigned choice = *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1);
  out->tail.descriptor_fields[index] = out->field_count;
  if (parameter->role != TC_CONSTANT && choice % 2 == 0)
    return;
  const struct tc_descriptor *descriptor = tc_descriptor_for(value->type, choice);
  bool is_null = parameter->role == TC_CONSTANT && parameter->uses & TC_TESTED_FOR_NULL &&
                 choice == TC_NULL_MODE << TC_MODE_SHIFT;
  out->is_doubtful |= is_null;
  *value = (struct tc_value){.kind = is_null || !descriptor ? TC_NULL : TC_DESCRIPTOR,
                             .type = value->type,
                             .choice_field = out->field_count,
                             .descriptor = descriptor};
}

const struct tc_member *tc_object_for(const struct tc_type *callback,
                                      const struct tc_callable *callable) {
  const struct tc_type *object =
      tc_target_of(tc_type_of(tc_members_of(callable->side[TC_NEW].signature)));
  for (uint32_t i = 0; object && i < callback->member_count; i++) {
    const struct tc_type *type = tc_type_of(&tc_members_of(callback)[i]);
    if (points_to_struct(type, tc_name_at(&object->name)) && !(type->flags & TC_TARGET_IS_CONST))
      return &tc_members_of(callback)[i];
  }
  return NULL;
}

const struct tc_callable *tc_inner_callable_for(const struct tc_type *callback, unsigned choice) {
  enum { MOST = 16 };
  static const struct tc_callable *all[MOST];
  static size_t count, examined;
  for (; examined < __twincall_plan.callable_count && count < MOST; examined++)
    if (__twincall_plan.callables[examined].flags & TC_SERVES_CALLBACKS)
      all[count++] = &__twincall_plan.callables[examined];
  const struct tc_callable *fitting[MOST];
  size_t fitting_count = 0;
  for (size_t i = 0; i < count; i++)
    if (tc_object_for(callback, all[i]))
      fitting[fitting_count++] = all[i];
  return fitting_count ? fitting[choice / 2 % fitting_count] : NULL;
}

static void decode_inner_call(struct decoder *decoder, struct tc_value *link) {
  struct tc_inner_call *inner = &decoder->out->tail.inner_calls[link->link];
  const struct tc_type *signature = tc_target_of(link->type);
  if (!tc_inner_callable_for(signature, 1))
    return;
  const unsigned choice = *tc_take_field(decoder, TC_CHOICE_FIELD, NULL, 1);
  *inner = (struct tc_inner_call){.field = decoder->out->field_count};
  const int number = tc_take_integer(decoder);
  const uint8_t occasion = *tc_take_minor(decoder, TC_COUNT_FIELD);
  link->inner = inner;
  if (choice % 2 == 0)
    return;
  inner->callable = tc_inner_callable_for(signature, choice);
  inner->occasion = occasion;
  const struct tc_type *callee = inner->callable->side[TC_NEW].signature;
  const struct tc_type *second =
      callee->member_count > 1 ? tc_type_of(&tc_members_of(callee)[1]) : NULL;
  if (!second)
    return;
  uint8_t bytes[TC_SCALAR_BYTES] = {0};
  memcpy(bytes, &number, sizeof number);
  tc_make_valid(second, bytes);
  memcpy(&inner->number, bytes, sizeof number);
}

void tc_decode_tail(struct decoder *decoder) {
  struct tc_decoded *out = decoder->out;
  struct tc_tail *tail = &out->tail;
  tail->manner_field = tail->format_field = tail->refilled = 0;
  tail->times = 1;
  tail->getter = NULL;
  tail->then_frees = tail->overlaps = false;
  for (uint32_t i = 0; i < out->arguments.count; i++)
    if (tc_members_of(out->arguments.type)[i].flags & TC_MEMBER_HAS_DESCRIPTORS)
      decode_descriptor(decoder, i);
  for (size_t i = 0; i < out->link_count; i++)
    if (out->links[i]->member->role == TC_CALLBACK && out->links[i]->member->variety == TC_VISITS)
      decode_inner_call(decoder, out->links[i]);
  if (out->callable->flags & TC_IS_VARIADIC)
    tc_decode_spares(decoder);
  decode_manner(decoder);
  tc_decode_lengths(decoder);
}
