/* Gives a call unknown arguments, and writes it as a program once the solver has chosen them. */
#include "inputs.h"

#include "check/shapes.h"
#include "proof/states.h"

enum { MOST_BYTES = 64, MOST_OF_A_STRUCT = 256 };

static bool is_bytes(const struct tc_type *type) {
  return is_pointer(type) && tc_is_byte(tc_target_of(type));
}

static bool holds_only_numbers(const struct tc_type *type) {
  if (!tc_has_layout(type) || type->size > MOST_OF_A_STRUCT)
    return false;
  if (type->kind == TC_ARRAY)
    return holds_only_numbers(tc_target_of(type));
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++)
    if (member_at(type, i)->bit_width || !*name_of(type, i) ||
        !holds_only_numbers(type_of(type, i)))
      return false;
  return type->kind == TC_STRUCT || (tc_is_integer(type) && type->size <= sizeof(uint64_t));
}

/* The parameter that says how long this one is, or -1. */
static int length_parameter(const struct open_call *call, uint32_t index) {
  return call->signature ? member_at(call->signature, index)->length - 1 : index == 0 ? 1 : -1;
}

static term assemble(const GPtrArray *bytes, uint64_t offset, uint64_t size) {
  term value = bytes->pdata[offset];
  for (uint64_t i = 1; i < size; i++)
    value = joined(bytes->pdata[offset + i], value);
  return value;
}

/* A caller passes no other value than an enum or a bool has. */
static void restrict_number(struct world *world, const struct tc_type *type, term value) {
  value = as_bits(value);
  term is_valid = type->kind == TC_BOOL ? below(resized(value, 8, false), number(2, 8), false)
                                        : truth(type->kind != TC_ENUM);
  for (uint32_t i = 0; type->kind == TC_ENUM && i < type->member_count; i++)
    is_valid =
        either(is_valid, equal(value, number(member_at(type, i)->position, width_of(value))));
  add_conjuncts(world->facts, is_valid);
}

static void restrict_contents(struct world *world, const struct tc_type *type,
                              const GPtrArray *bytes, uint64_t offset) {
  if (tc_is_integer(type))
    restrict_number(world, type, assemble(bytes, offset, type->size));
  for (uint32_t i = 0; type->kind == TC_STRUCT && i < type->member_count; i++)
    restrict_contents(world, type_of(type, i), bytes, offset + member_at(type, i)->position / 8);
  for (uint64_t at = 0; type->kind == TC_ARRAY && at < type->size; at += tc_target_of(type)->size)
    restrict_contents(world, tc_target_of(type), bytes, offset + at);
}

static const GPtrArray *fill(struct open_call *call, uint32_t index, uint64_t size,
                             struct world *world) {
  GPtrArray *bytes = g_ptr_array_new();
  term address = add_object(world, size + 1);
  for (uint64_t i = 0; i < size; i++) {
    g_ptr_array_add(bytes, unknown(8));
    world->memory = store(world->memory, offset_by(address, i), bytes->pdata[i]);
  }
  call->arguments->pdata[index] = address;
  call->contents->pdata[index] = bytes;
  const int length = length_parameter(call, index);
  if (length >= 0)
    g_ptr_array_add(world->facts, below(resized(call->arguments->pdata[length], ADDRESS_BITS, true),
                                        number(size + 1, ADDRESS_BITS), false));
  return bytes;
}

static bool open_generated(struct open_call *call, uint32_t index, struct world *world) {
  const struct tc_type *type = type_of(call->signature, index);
  const int length = length_parameter(call, index);
  if (tc_is_integer(type))
    restrict_number(world, type, call->arguments->pdata[index]);
  else if (is_bytes(type) && (length < 0 || is_count(type_of(call->signature, length))))
    fill(call, index, MOST_BYTES, world);
  else if (is_pointer(type) && length < 0 && holds_only_numbers(tc_target_of(type)))
    restrict_contents(world, tc_target_of(type), fill(call, index, tc_target_of(type)->size, world),
                      0);
  else if (is_pointer(type))
    call->arguments->pdata[index] = add_object(world, MOST_OF_A_STRUCT);
  return tc_is_integer(type) || is_pointer(type) || type->kind == TC_FLOAT;
}

static bool open_parameter(struct open_call *call, uint32_t index, term object,
                           struct world *world) {
  const struct tc_type *type = type_of(call->signature, index);
  const enum tc_role role = member_at(call->signature, index)->role;
  if (!type)
    return false;
  if (role == TC_GENERATED)
    return open_generated(call, index, world);
  if (role == TC_OBJECT)
    return is_pointer(type) && (call->arguments->pdata[index] = object) != NULL;
  if (!is_pointer(type))
    return tc_is_integer(type);
  const struct tc_type *target = tc_target_of(type);
  call->arguments->pdata[index] = add_object(world, tc_has_layout(target) ? target->size : 1);
  call->made = role == TC_STORAGE ? call->arguments->pdata[index] : call->made;
  return role != TC_END;
}

static void free_contents(void *bytes) {
  if (bytes)
    g_ptr_array_unref(bytes);
}

struct open_call *open_call_new(const struct check *check, const struct entry *entry, term object,
                                struct world *world) {
  const bool is_harness = entry->symbol == check->harness[TC_NEW];
  struct open_call *call = g_new(struct open_call, 1);
  *call = (struct open_call){.entry = entry,
                             .signature = is_harness ? NULL : signature_of(check, entry, TC_NEW),
                             .arguments = unknown_arguments(entry->symbol),
                             .contents = g_ptr_array_new_with_free_func(free_contents)};
  g_ptr_array_set_size(call->contents, (int)call->arguments->len);
  bool is_open = call->arguments->len == (is_harness ? 2 : call->signature->member_count);
  if (is_open && is_harness)
    fill(call, 0, MOST_BYTES, world);
  for (uint32_t i = 0; is_open && !is_harness && i < call->arguments->len; i++)
    is_open = open_parameter(call, i, object, world);
  if (!is_open)
    g_clear_pointer(&call, open_call_free);
  return call;
}

void open_call_free(struct open_call *call) {
  g_ptr_array_unref(call->arguments);
  g_ptr_array_unref(call->contents);
  g_free(call);
}

static uint64_t chosen(term value) {
  uint64_t result = 0;
  is_number(in_example(resized(value, ADDRESS_BITS, false)), &result);
  return result;
}

/* How many of an argument's bytes are passed. */
static guint chosen_size(const struct open_call *call, uint32_t index) {
  const GPtrArray *bytes = call->contents->pdata[index];
  const int length = length_parameter(call, index);
  guint size = length < 0 ? bytes->len : (guint)chosen(call->arguments->pdata[length]);
  const bool is_string =
      call->signature && length < 0 && points_to(type_of(call->signature, index), TC_CHAR);
  for (guint i = 0; is_string && i < size; i++)
    size = chosen(bytes->pdata[i]) ? size : i;
  return MIN(size, bytes->len);
}

void add_choices(const struct open_call *call, GPtrArray *lengths, GPtrArray *others) {
  FOR_EACH (term, argument, call->arguments) {
    const GPtrArray *bytes = call->contents->pdata[argument_index];
    if (bytes && length_parameter(call, argument_index) >= 0)
      g_ptr_array_add(lengths, call->arguments->pdata[length_parameter(call, argument_index)]);
    for (guint i = 0, size = bytes ? chosen_size(call, argument_index) : 0; i < size; i++)
      g_ptr_array_add(others, bytes->pdata[i]);
    if (call->signature && is_count(type_of(call->signature, argument_index)) &&
        member_at(call->signature, argument_index)->role == TC_GENERATED)
      g_ptr_array_add(others, argument);
  }
}

static void spell_number(GString *text, const struct tc_type *type, term value) {
  const bool is_signed = type->kind != TC_UNSIGNED && type->kind != TC_BOOL;
  const uint64_t bits = chosen(resized(value, ADDRESS_BITS, is_signed));
  g_string_append_printf(text, is_signed ? "%" G_GINT64_FORMAT : "%" G_GUINT64_FORMAT, bits);
}

static void spell_bytes(GString *text, const GPtrArray *bytes, uint64_t offset, uint64_t size) {
  g_string_append_c(text, '"');
  for (uint64_t i = 0; i < size; i++)
    g_string_append_printf(text, "\\%03o", (unsigned)chosen(bytes->pdata[offset + i]));
  g_string_append_c(text, '"');
}

static void spell_contents(GString *text, const struct tc_type *type, const GPtrArray *bytes,
                           uint64_t offset) {
  const bool is_struct = type->kind == TC_STRUCT;
  if (tc_is_integer(type)) {
    spell_number(text, type, assemble(bytes, offset, type->size));
    return;
  }
  if (!is_struct && tc_is_byte(tc_target_of(type))) {
    spell_bytes(text, bytes, offset, type->size);
    return;
  }
  g_string_append_c(text, is_struct ? '{' : '[');
  const uint64_t count = is_struct ? type->member_count : type->size / tc_target_of(type)->size;
  for (uint32_t i = 0; i < count; i++) {
    g_string_append(text, i ? ", " : "");
    spell_contents(text, is_struct ? type_of(type, i) : tc_target_of(type), bytes,
                   offset + (is_struct ? (uint64_t)member_at(type, i)->position / 8
                                       : i * tc_target_of(type)->size));
  }
  g_string_append_c(text, is_struct ? '}' : ']');
}

static void spell_argument(GString *text, const struct open_call *call, uint32_t index) {
  const struct tc_type *type = type_of(call->signature, index);
  const enum tc_role role = member_at(call->signature, index)->role;
  const GPtrArray *bytes = call->contents->pdata[index];
  if (bytes && is_bytes(type)) {
    spell_bytes(text, bytes, 0, chosen_size(call, index));
  } else if (bytes) {
    g_string_append_c(text, '[');
    spell_contents(text, tc_target_of(type), bytes, 0);
    g_string_append_c(text, ']');
  } else if (role == TC_GENERATED && tc_is_integer(type)) {
    spell_number(text, type, call->arguments->pdata[index]);
  } else {
    g_string_append(text, role == TC_OBJECT                         ? "$0"
                          : role == TC_STORAGE || role == TC_ZEROED ? "new"
                                                                    : "_");
  }
}

/* A harness gets just its bytes, in hexadecimal. */
void spell_call(GString *text, const struct open_call *call) {
  if (!call->signature) {
    for (guint i = 0, size = chosen_size(call, 0); i < size; i++)
      g_string_append_printf(text, "%02x",
                             (unsigned)chosen(((GPtrArray *)call->contents->pdata[0])->pdata[i]));
    return;
  }
  g_string_append_printf(text, "%s(", call->entry->symbol->source_name);
  for (uint32_t i = 0; i < call->arguments->len; i++) {
    g_string_append(text, i ? ", " : "");
    spell_argument(text, call, i);
  }
  g_string_append(text, ")\n");
}
