#include "print.h"

#include "numbers.h"

#include <string.h>

/* Calls that were skipped are left out, so the others, and their files, are numbered anew. */
struct printer {
  struct tc_text *text;
  const struct tc_stock *stock;
  const struct tc_decoded *decoded;
  size_t call;
  size_t failing_call;
  size_t numbers[TC_MOST_CALLS];
  bool is_referred_to[TC_MOST_CALLS];
  size_t file_count;
  int16_t files[TC_MOST_CALLS * TC_MOST_LINKS];
};

static void print_value(struct printer *printer, const struct tc_value *value);

static int given_to(const struct printer *printer, const struct tc_value *link) {
  return printer->stock->turns[printer->call].given[link->link];
}

/* The call that made what a link was given; TC_NONE unless that is an earlier one. */
static int maker_of(const struct printer *printer, const struct tc_value *link) {
  int given = tc_is_object_role(link->member) ? given_to(printer, link) : TC_NONE;
  return given == TC_NONE || printer->stock->objects[given].call == printer->call
             ? TC_NONE
             : printer->stock->objects[given].call;
}

static void print_earlier_object(const struct printer *printer, int index) {
  const struct tc_stock *stock = printer->stock;
  const struct tc_object *object = &stock->objects[index];
  bool is_only = true;
  for (size_t i = 0; i < stock->count; i++)
    is_only &= (int)i == index || !tc_came_from(stock, (int)i, object->call);
  tc_print(printer->text, "$%zu", printer->numbers[object->call]);
  if (!is_only)
    tc_print(printer->text, ".%s", tc_origin_of(object));
  if (tc_rank_of(stock, index) > 0)
    tc_print(printer->text, ".%zu", tc_rank_of(stock, index));
}

static void print_object(const struct printer *printer, const struct tc_value *link) {
  if (maker_of(printer, link) != TC_NONE) {
    print_earlier_object(printer, given_to(printer, link));
  } else if (link->bytes) {
    int key;
    memcpy(&key, link->bytes, sizeof key);
    tc_print(printer->text, "new(%d)", key);
  } else {
    tc_print(printer->text, link->member->role == TC_OBJECT ? "none" : "new");
  }
}

static void print_callback(const struct printer *printer, const struct tc_value *link) {
  struct tc_text *text = printer->text;
  tc_print(text, "callback(yes: %d", link->choices & TC_SAYS_YES);
  if (link->choices & TC_ECHOES)
    tc_print(text, ", echoes: 1");
  if (link->choices >> TC_COPY_SHIFT)
    tc_print(text, ", copy: %d", link->choices >> TC_COPY_SHIFT);
  if (link->member->variety == TC_READS) {
    tc_print(text, ", reads: ");
    tc_print_quoted(text, link->bytes, link->count);
  } else if (link->bytes) {
    const struct tc_value answer = tc_later_answer_of(link);
    tc_print(text, ", calls: %zu, then: ", link->count);
    tc_spell_number(text, &answer);
  }
  tc_spell_inner_call(text, link->inner);
  tc_print(text, ")");
}

static void print_file(struct printer *printer, const struct tc_value *link) {
  const int given = given_to(printer, link);
  size_t number = 0;
  while (number < printer->file_count && printer->files[number] != given)
    number++;
  if (given == TC_NONE) {
    tc_print(printer->text, "bad_path");
  } else if (number < printer->file_count) {
    tc_print(printer->text, "path(%zu)", number);
  } else {
    printer->files[printer->file_count++] = (int16_t)given;
    if (link->pattern)
      tc_print_pattern(printer->text, link->pattern);
    else if (tc_makes_file(link))
      tc_print_quoted(printer->text, link->bytes, link->count);
    else
      tc_print(printer->text, "new_path");
  }
}

static bool has_fixed_size(const struct printer *printer, const struct tc_value *value) {
  return !value->field || printer->decoded->fields[value->field - 1].kind == TC_FIXED_BLOB;
}

static void print_bytes(const struct printer *printer, const struct tc_value *value) {
  size_t count = value->count;
  while (count > 0 && has_fixed_size(printer, value) && !value->bytes[count - 1])
    count--;
  tc_print_quoted(printer->text, value->bytes, count);
}

static bool is_zero(const struct tc_value *value) {
  static const uint8_t zeros[TC_SCALAR_BYTES];
  return value->kind == TC_SCALAR && value->field && value->type->kind != TC_ENUM &&
         memcmp(value->bytes, zeros, tc_min(value->type->size, sizeof zeros)) == 0;
}

static void print_elements(struct printer *printer, const struct tc_value *value) {
  size_t count = value->count;
  while (count > 1 && !value->field && is_zero(&value->parts[count - 1]))
    count--;
  tc_print(printer->text, "[");
  for (size_t i = 0; i < count; i++) {
    tc_print(printer->text, "%s", i ? ", " : "");
    print_value(printer, &value->parts[i]);
  }
  tc_print(printer->text, "]");
}

static void print_members(struct printer *printer, const struct tc_value *whole) {
  for (size_t i = 0; i < whole->count; i++) {
    const struct tc_member *member = &tc_members_of(whole->type)[i];
    const struct tc_value *part = &whole->parts[i];
    bool is_terminated = member->length && part->kind == TC_ADDRESS && part->capacity > part->count;
    tc_print(printer->text, "%s", i ? ", " : "");
    if (*tc_name_at(&member->name)) {
      tc_print_name(printer->text, tc_name_at(&member->name));
      tc_print(printer->text, ": ");
    }
    tc_print(printer->text, "%s", is_terminated ? "terminated(" : "");
    print_value(printer, part);
    tc_print(printer->text, "%s", is_terminated ? ")" : "");
  }
}

static void print_value(struct printer *printer, const struct tc_value *value) {
  if (value->kind == TC_NULL || value->kind == TC_PAST_END) {
    tc_print(printer->text, value->kind == TC_NULL ? "null" : "_");
  } else if (value->kind == TC_DESCRIPTOR) {
    tc_print_name(printer->text, value->descriptor->name);
  } else if (value->kind == TC_SCALAR) {
    tc_spell_number(printer->text, value);
  } else if (value->kind == TC_LINKED && tc_is_object_role(value->member)) {
    print_object(printer, value);
  } else if (value->kind == TC_LINKED && value->member->role == TC_CALLBACK) {
    print_callback(printer, value);
  } else if (value->kind == TC_LINKED) {
    print_file(printer, value);
  } else if (value->type->kind == TC_STRUCT) {
    tc_print(printer->text, "{");
    print_members(printer, value);
    tc_print(printer->text, "}");
  } else if (value->pattern) {
    tc_print_pattern(printer->text, value->pattern);
  } else if (value->bytes) {
    print_bytes(printer, value);
  } else {
    print_elements(printer, value);
  }
}

static void print_call(struct printer *printer, const struct tc_callable *callable) {
  char name[TC_FULL_NAME_BYTES];
  if (printer->is_referred_to[printer->call])
    tc_print(printer->text, "$%zu = ", printer->numbers[printer->call]);
  tc_print_name(printer->text, tc_callable_named(callable->name) == callable
                                   ? callable->name
                                   : tc_full_name_of(callable, name));
  tc_print(printer->text, "(");
  print_members(printer, &printer->decoded->arguments);
  tc_spell_tail(printer->text, printer->decoded);
  tc_spell_circumstances(printer->text, printer->decoded, printer->call == printer->failing_call);
  tc_print(printer->text, ")\n");
}

static void note_references(struct printer *printer) {
  for (size_t i = 0; i < printer->decoded->link_count; i++)
    if (maker_of(printer, printer->decoded->links[i]) != TC_NONE)
      printer->is_referred_to[maker_of(printer, printer->decoded->links[i])] = true;
}

void tc_print_program(struct tc_text *text, struct tc_input input, size_t last_call,
                      const struct tc_stock *stock) {
  static struct tc_decoded decoded;
  struct printer printer = {.text = text, .stock = stock, .decoded = &decoded};
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_min(last_call + 1, tc_split_input(input, calls));
  for (size_t i = 0, made = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    printer.call = i;
    if (stock->turns[i].is_skipped)
      continue;
    printer.numbers[i] = made++;
    note_references(&printer);
  }
  tc_failure_in(input, &printer.failing_call);
  tc_print(text, TC_PROGRAM_HEADER " %d\n", TC_PROGRAM_VERSION);
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    printer.call = i;
    if (stock->turns[i].is_skipped)
      continue;
    tc_recall_extras(&decoded, &stock->turns[i]);
    print_call(&printer, calls[i].callable);
  }
}
