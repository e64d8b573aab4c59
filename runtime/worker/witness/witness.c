/* Prints the input that has just run as the C statements that make the same calls. The variables
 * of the last call have its parameters' names, which the path of a finding uses. */
#include "printing.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { SHORTEST_LOOP = 4 };

static struct tc_decoded decoded;
static size_t current; /* the call that is being printed */
static size_t last;
static size_t start_of_call;                  /* in the text, of the latest that was printed */
static char earlier_call[8 * TC_INPUT_BYTES]; /* as an expression */
static bool is_used[TC_MOST_OBJECTS];
static const char *last_names[TC_MOST_OBJECTS];

static const struct tc_turn *turn(struct tc_caller *caller) {
  return &caller->stock.turns[current];
}

size_t tc_number_of_call(const struct tc_caller *caller, size_t call) {
  size_t number = 1;
  for (size_t i = 0; i < call; i++)
    number += !caller->stock.turns[i].is_skipped;
  return number;
}

void tc_print_object_name(const struct tc_caller *caller, struct tc_text *text, int index) {
  const struct tc_object *object = &caller->stock.objects[index];
  const char *type = object->type[TC_NEW] ? tc_name_at(&object->type[TC_NEW]->name) : "";
  size_t number = 1;
  for (int i = 0; i < index; i++)
    number += caller->stock.objects[i].kind == object->kind;
  if (last_names[index]) {
    tc_print(text, "%s", last_names[index]);
    return;
  }
  type = object->kind == TC_ITEM_KIND         ? "item"
         : *type && strcmp(type, "char") != 0 ? type
                                              : "handle";
  for (; isalnum((unsigned char)*type) || *type == '_'; type++)
    tc_print(text, "%c", tolower((unsigned char)*type));
  tc_print(text, "_%zu", number);
}

/* Whether the witness declares the object itself as a variable, rather than a pointer to it. */
static bool is_in_variable(const struct tc_caller *caller, int index) {
  const struct tc_object *object = &caller->stock.objects[index];
  return object->is_callers && !object->was_freed && object->kind != TC_ITEM_KIND;
}

static void print_parameter_name(const struct tc_caller *caller, struct tc_text *text,
                                 const struct tc_member *parameter) {
  const char *name = tc_name_at(&parameter->name);
  if (!*name)
    tc_print(text, "argument%zu_", (size_t)(parameter - tc_members_of(decoded.arguments.type)));
  tc_print(text, "%s", name);
  if (current != last || !*name)
    tc_print(text, "%zu", tc_number_of_call(caller, current));
}

static void print_slot_name(struct tc_caller *caller, struct tc_text *text,
                            const struct tc_value *value) {
  int made = turn(caller)->made[value->link];
  if (made != TC_NONE && current != last && caller->stock.objects[made].call == current)
    tc_print_object_name(caller, text, made);
  else
    print_parameter_name(caller, text, value->member);
}

void tc_print_link(struct tc_caller *caller, struct tc_text *text, const struct tc_value *value) {
  int given = turn(caller)->given[value->link];
  char name[TC_SCALAR_BYTES];
  tc_name_file(name, given);
  if (value->member->role == TC_CALLBACK) {
    tc_print_callback_name(text, given);
  } else if (!tc_is_object_role(value->member)) {
    tc_print(text, value->member->role == TC_PATH ? "\"%s\"" : "%s", name);
  } else if (value->member->role == TC_SLOT) {
    tc_print(text, "&");
    print_slot_name(caller, text, value);
  } else if (given == TC_NONE) {
    tc_print(text, "NULL");
  } else {
    bool by_address = value->type->kind == TC_POINTER;
    tc_print(text, "%s", by_address != is_in_variable(caller, given) ? "" : by_address ? "&" : "*");
    tc_print_object_name(caller, text, given);
  }
}

/* Prints the member's type as the source spells it; with `is_behind`, the type that it points
 * to. */
static void print_own_type(struct tc_text *text, const struct tc_member *member, bool is_behind) {
  const char *spelling = tc_name_at(&member->spelling);
  size_t length = strlen(spelling);
  if (!is_behind) {
    tc_print(text, "%s ", spelling);
  } else if (length > 1 && spelling[length - 1] == '*' && tc_target_of(tc_type_of(member))) {
    tc_print(text, "%.*s", (int)length - 1, spelling);
  } else {
    tc_print_type(text, tc_target_of(tc_type_of(member)));
    tc_print(text, " ");
  }
}

static void declare_callers_object(const struct tc_caller *caller, struct tc_text *text,
                                   const struct tc_value *value, int index) {
  char buffer[TC_NAME_TEXT];
  struct tc_text name = tc_text_in(buffer, sizeof buffer);
  const size_t ints = TC_ITEM_BYTES / sizeof(int);
  tc_print_object_name(caller, &name, index);
  if (value->member->role == TC_ITEM && caller->stock.objects[index].was_freed) {
    tc_print(text, "int *%s = calloc(%zu, sizeof(int));\n*%s = %d;\n", buffer, ints, buffer,
             *(const int *)value->bytes);
  } else if (value->member->role == TC_ITEM) {
    tc_print(text, "int %s[%zu] = {%d};\n", buffer, ints, *(const int *)value->bytes);
  } else {
    tc_print_type(text, caller->stock.objects[index].type[TC_NEW]);
    const struct tc_member *key = tc_key_of_node(value->member);
    if (key && is_in_variable(caller, index))
      tc_print(text, " %s = {.%s = %d};\n", buffer, tc_name_at(&key->name),
               *(const int *)value->bytes);
    else if (is_in_variable(caller, index))
      tc_print(text, " %s%s;\n", buffer, value->member->uses & TC_FILLED_IN ? "" : " = {0}");
    else
      tc_print(text, " *%s = calloc(1, sizeof *%s);\n", buffer, buffer);
    if (key && !is_in_variable(caller, index))
      tc_print(text, "%s->%s = %d;\n", buffer, tc_name_at(&key->name), *(const int *)value->bytes);
  }
}

void tc_print_pattern_name(const struct tc_caller *caller, struct tc_text *text,
                           const struct tc_value *value) {
  tc_print(text, "bytes%zu_%td", tc_number_of_call(caller, current),
           value->pattern - decoded.patterns + 1);
}

static bool is_parameter(const struct tc_value *value) {
  return value >= decoded.arguments.parts &&
         value < decoded.arguments.parts + decoded.arguments.count;
}

static void declare_inner_patterns(const struct tc_caller *caller, struct tc_text *text) {
  for (size_t i = 0; i < decoded.pattern_count; i++) {
    const struct tc_value *value = decoded.patterned[i];
    char buffer[TC_NAME_TEXT];
    struct tc_text name = tc_text_in(buffer, sizeof buffer);
    tc_print_pattern_name(caller, &name, value);
    if (value->kind == TC_LINKED || !is_parameter(value))
      tc_declare_pattern(text, value, buffer);
  }
}

static void declare_file(struct tc_caller *caller, struct tc_text *text,
                         const struct tc_value *value) {
  char name[TC_SCALAR_BYTES];
  tc_name_file(name, turn(caller)->given[value->link]);
  tc_print(text, "FILE *%s = fopen(\"%s\", \"w+\");\n", name, name);
  if (value->count) {
    tc_print(text, "fwrite(");
    if (value->pattern)
      tc_print_pattern_name(caller, text, value);
    else
      tc_print_quoted(text, value->bytes, value->count);
    tc_print(text, ", 1, %zu, %s);\n", value->count, name);
  }
  if (value->count || value->member->role == TC_PATH)
    tc_print(text, "%s(%s);\n", value->member->role == TC_PATH ? "fclose" : "rewind", name);
}

static void declare_link(struct tc_caller *caller, struct tc_text *text,
                         const struct tc_value *value) {
  int given = turn(caller)->given[value->link];
  if (value->member->role == TC_SLOT) {
    print_own_type(text, value->member, true);
    print_slot_name(caller, text, value);
    tc_print(text, " = %s", given == TC_NONE ? "NULL" : "");
    if (given != TC_NONE)
      tc_print_object_name(caller, text, given);
    tc_print(text, ";\n");
  } else if (tc_is_object_role(value->member)) {
    if (given != TC_NONE && caller->stock.objects[given].call == current)
      declare_callers_object(caller, text, value, given);
  } else if (value->member->role != TC_CALLBACK && tc_makes_file(value)) {
    declare_file(caller, text, value);
  }
}

/* Whether the call also stored the object through a parameter, as `list_prepend(&list, item)` does
 * with its result. The object then has a variable already. */
static bool is_left_in_slot(struct tc_caller *caller, int object) {
  for (size_t i = 0; i < decoded.link_count; i++)
    if (decoded.links[i]->member->role == TC_SLOT && turn(caller)->made[i] == object)
      return true;
  return false;
}

static bool is_freed(struct tc_caller *caller, uint32_t index) {
  return (turn(caller)->freed_parameters | turn(caller)->freed_afterwards) >> index & 1;
}

/* 0 or 1 for the buffers that overlap; else TC_NONE. */
static int rank_in_overlap(uint32_t index) {
  uint32_t pair[2];
  return !tc_find_overlap(&decoded, pair) ? TC_NONE
         : index == pair[0]               ? 0
         : index == pair[1]               ? 1
                                          : TC_NONE;
}

/* Whether the argument is a copy of its initial value: on the heap if it gets freed, or in a shared
 * array if it overlaps another. */
static bool is_copied(struct tc_caller *caller, uint32_t index) {
  return is_freed(caller, index) || rank_in_overlap(index) != TC_NONE;
}

static bool is_one_object(struct tc_caller *caller, uint32_t index) {
  const struct tc_value *value = &decoded.arguments.parts[index];
  return value->capacity == 1 && value->count == 1 && value->parts && !is_copied(caller, index);
}

static bool is_given_back(uint32_t index) {
  return decoded.tail.getter && decoded.tail.given_back == index;
}

static bool needs_variable(struct tc_caller *caller, uint32_t index) {
  const struct tc_value *value = &decoded.arguments.parts[index];
  bool has_end = index + 1 < decoded.arguments.count && value[1].kind == TC_PAST_END;
  return value->kind == TC_ADDRESS && !is_given_back(index) &&
         (has_end || !tc_is_literal(value) || is_copied(caller, index) ||
          decoded.tail.refilled == index + 1);
}

static void declare_copy(const struct tc_caller *caller, struct tc_text *text, uint32_t index,
                         const char *name) {
  const struct tc_member *parameter = &tc_members_of(decoded.arguments.type)[index];
  const size_t number = tc_number_of_call(caller, current);
  uint32_t pair[2];
  if (tc_find_overlap(&decoded, pair) && index == pair[0]) {
    tc_print_type(text, tc_target_of(tc_type_of(parameter)));
    tc_print(text, " shared%zu[%zu] = {0};\n", number, tc_room_for_overlap(&decoded, pair));
  }
  tc_print_declarator(text, tc_name_at(&parameter->spelling), name);
  if (rank_in_overlap(index) == TC_NONE)
    tc_print(text, " = memcpy(malloc(sizeof %s_value), ", name);
  else
    tc_print(text, " = memcpy(shared%zu + %zu, ", number,
             tc_place_in_overlap(&decoded, rank_in_overlap(index)));
  tc_print(text, "%s_value, sizeof %s_value);\n", name, name);
}

static void declare_long(struct tc_caller *caller, struct tc_text *text, uint32_t index,
                         const char *name) {
  char buffer[TC_NAME_TEXT];
  struct tc_text array = tc_text_in(buffer, sizeof buffer);
  tc_print(&array, "%s%s", name, is_copied(caller, index) ? "_value" : "");
  if (decoded.arguments.parts[index].pattern)
    tc_declare_pattern(text, &decoded.arguments.parts[index], buffer);
  else
    tc_declare_long_array(caller, text, &decoded, index, buffer);
  if (is_copied(caller, index))
    declare_copy(caller, text, index, name);
}

static void declare_generated(struct tc_caller *caller, struct tc_text *text, uint32_t index) {
  const struct tc_value *value = &decoded.arguments.parts[index];
  const struct tc_member *parameter = &tc_members_of(decoded.arguments.type)[index];
  char buffer[TC_NAME_TEXT];
  struct tc_text name = tc_text_in(buffer, sizeof buffer);
  print_parameter_name(caller, &name, parameter);
  if (value->pattern || tc_is_lengthened(&decoded, index)) {
    declare_long(caller, text, index, buffer);
    return;
  }
  if (decoded.tail.refilled == index + 1)
    tc_print(text, "%schar ",
             tc_target_of(value->type) && tc_target_of(value->type)->kind == TC_CHAR ? ""
                                                                                     : "unsigned ");
  else
    print_own_type(text, parameter, true);
  if (value->capacity == 0 && !is_freed(caller, index)) {
    tc_print(text, "%s_before[1];\n", buffer);
    print_own_type(text, parameter, true);
    tc_print(text, "*%s = %s_before + 1;\n", buffer, buffer);
    return;
  }
  tc_print(text, "%s%s", buffer, is_copied(caller, index) ? "_value" : "");
  if (is_one_object(caller, index)) {
    tc_print(text, " = ");
    tc_print_literal(caller, text, value->parts, 0);
  } else {
    tc_print(text, "[%zu] = ", tc_max(value->capacity, 1));
    tc_print_elements(caller, text, value);
  }
  tc_print(text, ";\n");
  if (is_copied(caller, index))
    declare_copy(caller, text, index, buffer);
}

static void print_argument(struct tc_caller *caller, struct tc_text *text, uint32_t index) {
  const struct tc_value *value = &decoded.arguments.parts[index];
  const struct tc_member *parameter = &tc_members_of(decoded.arguments.type)[index];
  if (is_given_back(index)) {
    tc_print(text, "%s(", decoded.tail.getter->name);
    print_argument(caller, text, 0);
    tc_print(text, ")");
  } else if (needs_variable(caller, index)) {
    tc_print(text, "%s", is_one_object(caller, index) ? "&" : "");
    print_parameter_name(caller, text, parameter);
  } else if (value->kind == TC_PAST_END) {
    print_argument(caller, text, index - 1);
    if (value[-1].count)
      tc_print(text, " + %zu", value[-1].count);
  } else {
    if (value->kind != TC_LINKED &&
        (value->type->kind == TC_STRUCT || value->type->kind == TC_UNION))
      tc_print(text, "(%s)", tc_name_at(&parameter->spelling));
    tc_print_literal(caller, text, value, 0);
  }
}

static void print_expression(struct tc_caller *caller, struct tc_text *text, bool is_in_loop) {
  tc_print(text, "%s(", decoded.callable->name);
  for (uint32_t i = 0; i < decoded.arguments.count; i++) {
    tc_print(text, "%s", i ? ", " : "");
    if (!is_in_loop || !tc_gets_round(&decoded, i))
      print_argument(caller, text, i);
    else if (decoded.arguments.parts[i].kind == TC_SCALAR)
      tc_print(text, decoded.tail.counting < 0 ? "-round" : "round");
    else
      tc_print(text, "numerals%zu[round]", tc_number_of_call(caller, current));
  }
  tc_print_extras(caller, text, &decoded, tc_number_of_call(caller, current));
  tc_print(text, ")");
}

static void print_assignments(struct tc_caller *caller, struct tc_text *text) {
  const int object = turn(caller)->given[0];
  for (uint32_t i = 1; i < decoded.arguments.count; i++) {
    tc_print(text, "%s", i > 1 ? ", " : "");
    tc_print_object_name(caller, text, object);
    tc_print(text, "%s%s = ", is_in_variable(caller, object) ? "." : "->",
             tc_name_at(&tc_members_of(decoded.arguments.type)[i].name));
    print_argument(caller, text, i);
  }
}

static void print_refilling(struct tc_caller *caller, struct tc_text *text) {
  const uint32_t index = decoded.tail.refilled - 1;
  print_argument(caller, text, index);
  tc_print(text, "[0] = 0;\n");
  print_expression(caller, text, false);
  tc_print(text, ";\n");
  print_argument(caller, text, index);
  tc_print(text, "[0] = 0x%02x;\n", decoded.arguments.parts[index].bytes[0]);
}

/* Prints the loop of a repeated call. Returns whether the last round is still to be printed after
 * the loop, as it is when its result matters. */
static bool print_rounds(struct tc_caller *caller, struct tc_text *text) {
  const bool keeps_last = current == last || turn(caller)->result != TC_NONE ||
                          decoded.tail.counting || turn(caller)->alternates;
  if (decoded.tail.times == 1)
    return true;
  if (tc_gets_numerals(&decoded))
    tc_declare_numerals(text, &decoded.tail, tc_number_of_call(caller, current));
  tc_print(text, "for (int round = 0; round < %zu; round++)%s\n  ", decoded.tail.times - keeps_last,
           turn(caller)->alternates ? " {" : "");
  print_expression(caller, text, true);
  tc_print(text, ";\n");
  if (turn(caller)->alternates)
    tc_print(text, "  %s;\n}\n", earlier_call);
  return keeps_last;
}

static void print_frees(struct tc_caller *caller, struct tc_text *text) {
  for (uint32_t i = 0; current != last && i < decoded.arguments.count; i++) {
    if (!(turn(caller)->freed_afterwards >> i & 1))
      continue;
    tc_print(text, "free((void *)");
    print_argument(caller, text, i);
    tc_print(text, ");\n");
  }
}

static void print_call(struct tc_caller *caller, struct tc_text *text,
                       const struct tc_callable *callable) {
  declare_inner_patterns(caller, text);
  for (size_t i = 0; i < decoded.link_count; i++)
    declare_link(caller, text, decoded.links[i]);
  for (uint32_t i = 0; i < decoded.arguments.count; i++)
    if (needs_variable(caller, i))
      declare_generated(caller, text, i);
  tc_recall_extras(&decoded, turn(caller));
  tc_declare_extras(caller, text, &decoded, tc_number_of_call(caller, current));
  tc_print_surroundings(text, &decoded.circumstances);
  if (tc_is_failing_call(caller->sides, current))
    tc_print_failure(text, &caller->sides->requesting.failing);
  if (decoded.tail.refilled)
    print_refilling(caller, text);
  const bool keeps_last = print_rounds(caller, text);
  struct tc_text earlier = tc_text_in(earlier_call, sizeof earlier_call);
  if (callable->flags & TC_MAY_REPEAT)
    print_expression(caller, &earlier, false);
  if (!keeps_last)
    return;
  int result = current == last ? TC_NONE : turn(caller)->result;
  if (result != TC_NONE && is_used[result] && caller->stock.objects[result].call == current &&
      !is_left_in_slot(caller, result)) {
    char buffer[TC_NAME_TEXT];
    struct tc_text name = tc_text_in(buffer, sizeof buffer);
    tc_print_object_name(caller, &name, result);
    tc_print_declarator(text, tc_name_at(&decoded.arguments.type->name), buffer);
    tc_print(text, " = ");
  }
  const bool is_caught = current != last && turn(caller)->is_caught;
  tc_print(text, "%s", is_caught ? "try { " : "");
  start_of_call = text->length;
  if (callable->flags & TC_SETS_FIELDS)
    print_assignments(caller, text);
  else
    print_expression(caller, text, false);
  tc_print(text, ";%s%s", is_caught ? " } catch (...) {}" : "", current == last ? "" : "\n");
  print_frees(caller, text);
}

/* Prints a call, and makes a loop of a run of equal ones. */
static void print_call_or_loop(struct tc_caller *caller, struct tc_text *text,
                               const struct tc_callable *callable) {
  static size_t run_start, statement_size, times;
  static char statement[TC_NAME_TEXT];
  size_t start = text->length;
  print_call(caller, text, callable);
  if (current != last && tc_is_failing_call(caller->sides, current))
    tc_print(text, "twincall_end_failure();\n");
  const char *printed = text->bytes + start;
  size_t size = text->length - start;
  bool is_simple = size < sizeof statement && !strstr(printed, " = ") &&
                   strchr(printed, '\n') == printed + size - 1;
  if (!is_simple || start == 0 || size != statement_size || memcmp(printed, statement, size) != 0) {
    run_start = start;
    times = 1;
    statement_size = is_simple ? size : 0;
    memcpy(statement, printed, statement_size);
  } else if (++times >= SHORTEST_LOOP) {
    text->length = run_start;
    tc_print(text, "for (int round = 0; round < %zu; round++)\n  %.*s", times, (int)size,
             statement);
  }
}

static void note_used_objects(struct tc_caller *caller) {
  for (size_t i = 0; i < decoded.link_count; i++) {
    const struct tc_value *link = decoded.links[i];
    int given = turn(caller)->given[i];
    if (!tc_is_object_role(link->member) || given == TC_NONE)
      continue;
    const char *name = tc_name_at(&link->member->name);
    const struct tc_type *type = caller->stock.objects[given].type[TC_NEW];
    bool hides_type = (type && strcmp(name, tc_name_at(&type->name)) == 0 &&
                       !strstr(tc_name_at(&link->member->spelling), "struct "));
    is_used[given] = true;
    if (current == last && is_parameter(link) && *name && !hides_type && !last_names[given] &&
        link->member->role != TC_SLOT && link->member->role != TC_ITEM)
      last_names[given] = name;
  }
}

size_t tc_start_of_last_call(void) {
  return start_of_call;
}

void tc_print_harness_call(struct tc_text *text, struct tc_input input) {
  tc_print(text, "static const unsigned char data[%zu] = ", tc_max(input.size, 1));
  tc_print_quoted(text, input.bytes, input.size);
  tc_print(text, ";\n%s(data, %zu);", __twincall_plan.callables->name, input.size);
}

void tc_print_calls(struct tc_caller *caller, struct tc_text *text, struct tc_input input) {
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_min(caller->sides->call + 1, tc_split_input(input, calls));
  last = count - 1;
  memset(is_used, 0, sizeof is_used);
  for (current = 0; current < count && tc_decode(input, &calls[current], &decoded); current++)
    if (!turn(caller)->is_skipped)
      note_used_objects(caller);
  for (current = 0; current < count && tc_decode(input, &calls[current], &decoded); current++)
    if (!turn(caller)->is_skipped)
      print_call_or_loop(caller, text, calls[current].callable);
  memset((void *)last_names, 0, sizeof last_names);
}
