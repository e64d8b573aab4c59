#include "launches.h"

#include <stdlib.h>

/* The dot keeps these apart from the project's functions. */
static const char first_word[] = ".run";

static const struct form {
  const char *word;
  bool has_name;
  bool has_value;
} forms[TC_DETAIL_KINDS] = {
    [TC_ARGUMENT] = {".argument", false, true}, [TC_VARIABLE] = {".variable", true, true},
    [TC_FILE] = {".file", true, true},          [TC_STDIN] = {".stdin", false, true},
    [TC_DATA] = {".data", false, true},         [TC_CASE] = {".case", true, false},
    [TC_AMENDMENT] = {".amend", true, true},
};
enum { PARTS_OF_A_CALL = 3 };

static void print_string(struct tc_text *text, const char *string) {
  tc_print_quoted(text, string, __builtin_strlen(string));
}

static void print_detail(struct tc_text *text, const struct tc_detail *detail) {
  const struct form *form = &forms[detail->kind];
  tc_print(text, "%s(", form->word);
  if (form->has_name)
    print_string(text, detail->name);
  if (form->has_value) {
    tc_print(text, "%s", form->has_name ? ", " : "");
    tc_print_quoted(text, detail->value.bytes, detail->value.size);
  }
  if (detail->kind == TC_AMENDMENT) {
    tc_print(text, ", parameter: ");
    print_string(text, detail->parameter);
    tc_print(text, ", call: %u, after: 0x%08x", detail->occurrence, detail->history);
  }
  tc_print(text, ")\n");
}

void tc_print_launch_program(struct tc_text *text, struct tc_input input) {
  struct tc_launch launch;
  tc_decode_launch(input, &launch);
  tc_print(text, "%s %d\n%s(", TC_PROGRAM_HEADER, TC_PROGRAM_VERSION, first_word);
  print_string(text, launch.executable->file);
  tc_print(text, ")\n");
  for (size_t i = 0; i < launch.count; i++)
    print_detail(text, &launch.details[i]);
}

bool tc_is_launch_program(const struct tc_node *program) {
  return program->first && tc_is_same_name(program->first->text, first_word);
}

static bool has_plain_parts(const struct tc_node *step, size_t count, struct tc_text *why) {
  bool fits = step->count == count;
  for (const struct tc_node *part = step->first; part; part = part->next)
    fits &= part->kind <= TC_STRING_NODE;
  if (!fits)
    tc_print(why, "%s takes %zu word%s or string%s", step->text, count, count == 1 ? "" : "s",
             count == 1 ? "" : "s");
  return fits;
}

static bool read_detail(const struct tc_node *step, struct tc_detail *detail, struct tc_text *why) {
  *detail = (struct tc_detail){.name = "", .parameter = ""};
  while (detail->kind < TC_DETAIL_KINDS && !tc_is_same_name(step->text, forms[detail->kind].word))
    detail->kind++;
  if (detail->kind == TC_DETAIL_KINDS) {
    tc_print(why, "%s cannot follow %s", step->text, first_word);
    return false;
  }
  const struct form *form = &forms[detail->kind];
  const bool is_amendment = detail->kind == TC_AMENDMENT;
  if (!has_plain_parts(step, form->has_name + form->has_value + is_amendment * PARTS_OF_A_CALL,
                       why))
    return false;
  const struct tc_node *value = form->has_name ? step->first->next : step->first;
  if (form->has_name)
    detail->name = step->first->text;
  if (form->has_value)
    detail->value = (struct tc_input){(const uint8_t *)value->text, value->size};
  if (is_amendment) {
    detail->parameter = value->next->text;
    detail->occurrence = strtoul(value->next->next->text, NULL, 0);
    detail->history = strtoul(value->next->next->next->text, NULL, 0);
  }
  return true;
}

bool tc_encode_launch_program(const struct tc_node *program, struct tc_input *input,
                              struct tc_text *why) {
  static uint8_t room[TC_HARNESS_INPUT_BYTES];
  if (!has_plain_parts(program->first, 1, why))
    return false;
  const char *file = program->first->first->text;
  struct tc_launch launch = {.executable = tc_executable_at(file)};
  if (!launch.executable) {
    tc_print(why, "%s is gone, does not build, or reaches no change", file);
    return false;
  }
  const struct tc_node *step = program->first->next;
  for (; step && launch.count < TC_MOST_DETAILS; step = step->next)
    if (!read_detail(step, &launch.details[launch.count++], why))
      return false;
  const struct tc_input encoded = tc_encode_launch(&launch, room);
  tc_decode_launch(encoded, &launch);
  if (launch.count + 1 < program->count) {
    tc_print(why, "%s takes at most %d further steps, and 1 MiB", first_word, TC_MOST_DETAILS);
    return false;
  }
  *input = encoded;
  return true;
}
