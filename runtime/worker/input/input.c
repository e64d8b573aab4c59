#include "input.h"

#include "launch.h"
#include "support/memory.h"

#include <string.h>

/* A callable's code is a 16-bit hash of its name. On a collision, as between statics of the same
 * name, the later one takes the next free code. */
static const struct tc_callable *by_code[UINT16_MAX + 1];

static uint16_t code_for(const struct tc_callable *callable) {
  uint16_t code = (uint16_t)tc_mix_text(0, callable->name);
  while (by_code[code] && by_code[code] != callable)
    code++;
  by_code[code] = callable;
  return code;
}

static const struct tc_callable *callable_for(uint16_t code) {
  static bool is_ready;
  const struct tc_plan *plan = &__twincall_plan;
  for (size_t i = 0; !is_ready && i < plan->callable_count; i++)
    code_for(&plan->callables[i]);
  is_ready = true;
  return by_code[code] ? by_code[code] : &plan->callables[code % tc_max(plan->callable_count, 1)];
}

const char *tc_full_name_of(const struct tc_callable *callable,
                            char name[static TC_FULL_NAME_BYTES]) {
  struct tc_text text = tc_text_in(name, TC_FULL_NAME_BYTES);
  tc_print(&text, "%s@%s", callable->name, callable->file);
  return name;
}

const struct tc_callable *tc_callable_named(const char *name) {
  const struct tc_plan *plan = &__twincall_plan;
  const bool is_full = strchr(name, '@');
  char full_name[TC_FULL_NAME_BYTES];
  for (const struct tc_callable *callable = plan->callables;
       callable < plan->callables + plan->callable_count; callable++)
    if (tc_is_same_name(name, callable->name) ||
        (is_full && tc_is_same_name(name, tc_full_name_of(callable, full_name))))
      return callable;
  return NULL;
}

const struct tc_callable *tc_harness_of(struct tc_input input) {
  if (__twincall_plan.harness[TC_NEW])
    return __twincall_plan.callables;
  const struct tc_executable *executable = tc_executable_in(input);
  return executable ? tc_callable_of(executable) : NULL;
}

const struct tc_member *tc_member_with_role(const struct tc_type *signature, enum tc_role role) {
  for (uint32_t i = 0; i < signature->member_count; i++)
    if (tc_members_of(signature)[i].role == role)
      return &tc_members_of(signature)[i];
  return NULL;
}

void tc_load(struct tc_sequence *sequence, struct tc_input input) {
  sequence->size = tc_min(input.size, TC_INPUT_BYTES);
  memmove(sequence->bytes, input.bytes, sequence->size);
}

size_t tc_split_input(struct tc_input input, struct tc_call calls[TC_MOST_CALLS]) {
  size_t count = 0;
  input.size = __twincall_plan.callable_count ? tc_min(input.size, TC_INPUT_BYTES) : 0;
  for (size_t at = 0; at + TC_CALL_HEADER <= input.size && count < TC_MOST_CALLS; count++) {
    const uint8_t *header = input.bytes + at;
    size_t size = tc_min(header[2] | header[3] << 8, input.size - at - TC_CALL_HEADER);
    calls[count] = (struct tc_call){callable_for(header[0] | header[1] << 8), at, size};
    at += TC_CALL_HEADER + size;
  }
  return count;
}

bool tc_splice(struct tc_sequence *input, const struct tc_call *call, size_t start, size_t size,
               const void *replacement, size_t replacement_size) {
  if (input->size - size + replacement_size > TC_INPUT_BYTES)
    return false;
  memmove(input->bytes + start + replacement_size, input->bytes + start + size,
          input->size - start - size);
  if (replacement)
    memcpy(input->bytes + start, replacement, replacement_size);
  else
    memset(input->bytes + start, 0, replacement_size);
  input->size += replacement_size - size;
  if (call) {
    uint16_t length = call->size + replacement_size - size;
    memcpy(input->bytes + call->start + 2, &length, sizeof length);
  }
  return true;
}

bool tc_add_call(struct tc_sequence *input, size_t at, const struct tc_callable *callable) {
  return tc_splice(input, NULL, at, 0, (uint16_t[]){code_for(callable), 0}, TC_CALL_HEADER);
}

bool tc_replace_blob(struct tc_sequence *input, const struct tc_call *call,
                     const struct tc_field *field, const void *bytes, size_t size) {
  size_t start = call->start + TC_CALL_HEADER + field->start;
  uint16_t length = size;
  if (!tc_splice(input, call, start, field->size, bytes, size))
    return false;
  memcpy(input->bytes + start - sizeof length, &length, sizeof length);
  return true;
}
