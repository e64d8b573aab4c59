/* Encodes proposed calls as an input; docs/check-protocol.md has their format. There is no encoder
 * to keep in step with the decoder: a call is decoded, its first field that is not as proposed is
 * changed, and so on until none is left. */
#include "worker/worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINES = 2 * TC_MOST_VALUES, MOST_REPAIRS = MOST_LINES, TEXT_BYTES = 1 << 20 };

struct line {
  const char *word;
  char *text; /* bytes and names are no longer hexadecimal */
  size_t size;
  size_t count;
};

static struct line lines[MOST_LINES + 1];
static struct tc_sequence input;
static struct tc_call call;
static struct tc_decoded decoded;
static size_t call_index;
static const char *parameter_name;

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...) {
  char buffer[TC_TALLY_TEXT];
  struct tc_text reason = tc_text_in(buffer, sizeof buffer);
  tc_print(&reason, "call %zu", call_index);
  if (parameter_name)
    tc_print(&reason, " (%s), parameter %s", call.callable->name, parameter_name);
  tc_print(&reason, ": ");
  va_list arguments;
  va_start(arguments, format);
  tc_vprint(&reason, format, arguments);
  va_end(arguments);
  tc_announce_encoding(tc_view(&input), buffer);
  _exit(0);
}

static bool is(const struct line *line, const char *word) {
  return line->word && strcmp(line->word, word) == 0;
}

static void read_line(struct line *line, char *text) {
  char *rest = NULL;
  line->word = strtok_r(text, " ", &rest);
  line->text = strtok_r(NULL, " ", &rest);
  line->text = line->text ? line->text : text + strlen(text);
  const char *count = is(line, "call") ? strtok_r(NULL, " ", &rest) : line->text;
  line->count = count ? strtoul(count, NULL, 10) : 0;
  if (!is(line, "call") && !is(line, "bytes") && !is(line, "field"))
    return;
  for (; line->text[2 * line->size] && line->text[2 * line->size + 1]; line->size++)
    line->text[line->size] = (char)strtoul(
        (char[]){line->text[2 * line->size], line->text[2 * line->size + 1], 0}, NULL, 16);
  line->text[line->size] = 0;
}

/* The line after a value. */
static const struct line *skip(const struct line *line) {
  if (!line->word)
    refuse("the proposal ends too soon");
  size_t parts =
      is(line, "list") || is(line, "call") || is(line, "fields") ? line->count : is(line, "field");
  for (line++; parts > 0; parts--)
    line = skip(line);
  return line;
}

static uint8_t *place_of(unsigned field) {
  return input.bytes + call.start + TC_CALL_HEADER + decoded.fields[field - 1].start;
}

/* These return whether the value was as proposed. If not they have changed the input, or refused.
 */
static bool put(unsigned field, const void *bytes, size_t size) {
  if (memcmp(place_of(field), bytes, size) == 0)
    return true;
  memcpy(place_of(field), bytes, size);
  return false;
}

static bool put_choices(const struct tc_value *value, unsigned choices) {
  return put(value->choice_field, &(uint8_t){choices}, 1);
}

static uint64_t integer_for(const struct tc_type *type, const struct line *line) {
  const struct tc_member *enumerator =
      type->kind == TC_ENUM && is(line, "bytes") ? tc_member_named(type, line->text) : NULL;
  if (enumerator || (is(line, "bytes") && line->size == 1 && type->size == 1))
    return enumerator ? (uint64_t)enumerator->position : (uint8_t)*line->text;
  char *end = NULL;
  errno = 0;
  bool is_negative = is(line, "number") && *line->text == '-';
  uint64_t number = !is(line, "number") ? 0
                    : is_negative       ? (uint64_t)strtoll(line->text, &end, 0)
                                        : strtoull(line->text, &end, 0);
  unsigned bits = 8 * tc_min(type->size, sizeof number);
  bool fits =
      bits == 64 || (is_negative ? (int64_t)number >> (bits - 1) == -1 : number >> bits == 0);
  if (!end || *end || errno || !fits)
    refuse(type->kind == TC_ENUM ? "it needs an enumerator of %s"
                                 : "it needs an integer that fits %s",
           tc_name_at(&type->name));
  return number;
}

static bool reconcile_number(const struct tc_value *value, const struct line *line) {
  if (value->type->kind == TC_FLOAT) {
    if (!is(line, "number"))
      refuse("it needs a number");
    double real = strtod(line->text, NULL);
    return value->type->size == sizeof(float)
               ? put(value->field, &(float){(float)real}, sizeof(float))
               : put(value->field, &real, sizeof real);
  }
  uint64_t number = integer_for(value->type, line);
  size_t size = tc_min(value->type->size, sizeof number);
  if (memcmp(value->bytes, &number, size) == 0 || (!value->field && !value->choice_field))
    return true;
  if (value->choice_field && *place_of(value->choice_field) < TC_SELECTOR_BITS)
    return put_choices(value, *place_of(value->choice_field) + 1u);
  if (value->choice_field || put(value->field, &number, size))
    refuse("twincall never passes %s there", line->text);
  return false;
}

static bool reconcile_bytes(const struct tc_value *value, const struct line *line) {
  uint8_t bytes[TC_LONGEST_BLOB] = {0};
  size_t size = is(line, "list") ? line->count : line->size;
  const struct tc_field *field = &decoded.fields[value->field - 1];
  if (!is(line, "list") && !is(line, "bytes"))
    refuse("it needs a string or a list of bytes");
  if (size >
      (field->kind == TC_SIZED_BLOB ? TC_LONGEST_BLOB : tc_min(field->size, TC_LONGEST_BLOB)))
    refuse("%zu bytes are more than it can have", size);
  for (size_t i = 0; i < size; i++)
    bytes[i] = is(line, "list")
                   ? integer_for(&(struct tc_type){.size = 1, .kind = TC_UNSIGNED}, line + 1 + i)
                   : (uint8_t)line->text[i];
  if (field->kind == TC_FIXED_BLOB || field->size == size)
    return put(value->field, bytes, size);
  if (!tc_replace_blob(&input, &call, field, bytes, size))
    refuse("the calls are longer than %d bytes", TC_INPUT_BYTES);
  return false;
}

static bool reconcile(const struct tc_value *value, const struct line *line);

static bool reconcile_fields(const struct tc_value *value, const struct line *line) {
  if (!is(line, "fields"))
    refuse("it needs the fields of a struct");
  for (const struct line *field = line + 1, *end = skip(line); field < end; field = skip(field)) {
    const struct tc_member *member = tc_member_named(value->type, field->text);
    if (!member)
      refuse("%s has no field %s", tc_name_at(&value->type->name), field->text);
    if (!reconcile(&value->parts[member - tc_members_of(value->type)], field + 1))
      return false;
  }
  return true;
}

static bool reconcile_elements(const struct tc_value *value, const struct line *line) {
  bool is_counted = value->field && decoded.fields[value->field - 1].kind == TC_COUNT_FIELD;
  size_t count = is(line, "list") ? line->count : 1;
  if (is_counted && count <= UINT8_MAX && !put(value->field, &(uint8_t){count}, 1))
    return false;
  if (count > value->count)
    refuse("%zu elements are more than it can have", count);
  line += is(line, "list");
  for (size_t i = 0; i < count; i++, line = skip(line))
    if (!reconcile(&value->parts[i], line))
      return false;
  return true;
}

static bool came_from(int object, size_t index) {
  const struct tc_turn *turn = &tc_stock.turns[index];
  return object != TC_NONE &&
         (tc_stock.objects[object].call == index || (!turn->is_skipped && turn->result == object));
}

/* Which selector names an object is known only by running the calls before. */
static bool reconcile_object(const struct tc_value *value, const struct line *line) {
  unsigned mode = value->member->role == TC_ITEM ? TC_OTHER_MODE << TC_MODE_SHIFT : 0;
  if (line->count >= call_index || !tc_is_object_role(value->member) || !value->choice_field)
    refuse("it cannot have the object of call %zu", line->count);
  uint8_t *choices = place_of(value->choice_field);
  const uint8_t before = *choices;
  for (unsigned selector = 0; selector <= TC_SELECTOR_BITS; selector++) {
    *choices = mode | selector;
    tc_execute(tc_view(&input), &(struct tc_trial){.patience = TC_PATIENT, .is_observed = true});
    if (tc_worker.call < call_index)
      return *choices == before; /* an earlier call ends the input */
    const struct tc_turn *turn = &tc_stock.turns[call_index];
    if (value->link < turn->links_picked && came_from(turn->given[value->link], line->count))
      return *choices == before;
  }
  refuse("call %zu left no object that may be passed here", line->count);
}

static bool reconcile_link(const struct tc_value *value, const struct line *line) {
  if (is(line, "object"))
    return reconcile_object(value, line);
  if (value->member->role == TC_ITEM)
    return put(value->field, &(int){(int)integer_for(decoded.fields[value->field - 1].type, line)},
               sizeof(int));
  if (value->member->role != TC_STREAM && value->member->role != TC_PATH)
    refuse("it needs the object of an earlier call, or any");
  return reconcile_bytes(value, line);
}

static bool reconcile(const struct tc_value *value, const struct line *line) {
  bool is_chained = value->field && value->type->kind == TC_POINTER && !value->choice_field &&
                    value->kind == TC_NULL;
  if (is(line, "any") || value->kind == TC_PAST_END || (is(line, "null") && value->kind == TC_NULL))
    return true;
  if (is(line, "null") &&
      (!value->choice_field || put_choices(value, TC_NULL_MODE << TC_MODE_SHIFT)))
    refuse("null is passed only where the old revision tests for it");
  if (is(line, "null"))
    return false;
  if (is(line, "object") && value->kind != TC_LINKED)
    refuse("it takes a plain value, not an object");
  if (is_chained)
    return put(value->field, &(uint8_t){1}, 1);
  if (value->kind == TC_LINKED)
    return reconcile_link(value, line);
  if (value->kind == TC_SCALAR)
    return reconcile_number(value, line);
  if (value->type->kind == TC_STRUCT)
    return reconcile_fields(value, line);
  return value->bytes ? reconcile_bytes(value, line) : reconcile_elements(value, line);
}

static bool reconcile_call(const struct line *line) {
  if (!tc_decode_for_change(&input, &call, &decoded))
    refuse("the calls are longer than %d bytes", TC_INPUT_BYTES);
  line++;
  for (uint32_t i = 0; i < decoded.arguments.count; i++, line = skip(line)) {
    parameter_name = tc_name_at(&tc_members_of(decoded.arguments.type)[i].name);
    if (!reconcile(&decoded.arguments.parts[i], line))
      return false;
  }
  return true;
}

/* A length follows from its pointer, so it can only be checked. */
static void check_lengths(const struct line *line) {
  line++;
  for (uint32_t i = 0; i < decoded.arguments.count; i++, line = skip(line)) {
    const struct tc_value *value = &decoded.arguments.parts[i];
    parameter_name = tc_name_at(&tc_members_of(decoded.arguments.type)[i].name);
    if (value->kind == TC_SCALAR && !value->field && is(line, "number") &&
        memcmp(value->bytes, &(uint64_t){integer_for(value->type, line)},
               tc_min(value->type->size, sizeof(uint64_t))) != 0)
      refuse("it is the length of another argument, which has %lu elements, not %s",
             *(const uint64_t *)value->bytes, line->text);
  }
}

static void encode_call(const struct line *line) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_call calls[TC_MOST_CALLS];
  const struct tc_callable *callable = plan->callables;
  parameter_name = NULL;
  while (callable < plan->callables + plan->callable_count &&
         strcmp(callable->name, line->text) != 0)
    callable++;
  if (callable == plan->callables + plan->callable_count)
    refuse("%s is no target of this check, nor does it share state with one", line->text);
  if (line->count != callable->side[TC_NEW].signature->member_count)
    refuse("%s takes %u arguments, not %zu", line->text,
           callable->side[TC_NEW].signature->member_count, line->count);
  if (call_index == TC_MOST_CALLS || !tc_add_call(&input, input.size, callable))
    refuse("there may be at most %d calls, in %d bytes", TC_MOST_CALLS, TC_INPUT_BYTES);
  int repairs = 0;
  do {
    call = calls[tc_split_input(tc_view(&input), calls) - 1];
    if (repairs++ == MOST_REPAIRS)
      refuse("the arguments contradict each other");
  } while (!reconcile_call(line));
  check_lengths(line);
}

void tc_encode_proposal(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    tc_die("cannot read the proposal");
  static char text[TEXT_BYTES];
  size_t size = fread(text, 1, sizeof text - 1, file);
  (void)fclose(file);
  text[size] = 0;
  memset(lines, 0, sizeof lines);
  input.size = call_index = 0;
  parameter_name = NULL;
  size_t count = 0;
  char *rest = NULL;
  for (char *next = strtok_r(text, "\n", &rest); next; next = strtok_r(NULL, "\n", &rest)) {
    if (count == MOST_LINES || size == sizeof text - 1)
      refuse("the proposal is too long: it may have %d values", MOST_LINES);
    read_line(&lines[count++], next);
  }
  for (const struct line *line = lines; is(line, "call"); line = skip(line), call_index++)
    encode_call(line);
  tc_announce_encoding(tc_view(&input), NULL);
}
