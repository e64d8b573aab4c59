#include "sample_plan.h"

#include "fuzz.h"
#include "worker/executables.h"
#include "worker/program/encode.h"
#include "worker/program/print.h"

#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

enum { NODE_KIND = 1 };
static struct tc_callable callables[SAMPLE_CALLABLE_COUNT];
const struct tc_plan __twincall_plan = {.guide = &(const struct tc_guide){0},
                                        .callables = callables,
                                        .callable_count = SAMPLE_CALLABLE_COUNT};

const struct tc_executables __twincall_executables = {0};

static const struct tc_type *readings[TC_PLAIN_READINGS];
static const struct tc_descriptor descriptors[] = {{"small", "n", {0}}, {"large", "n", {0}}};
const struct tc_supplies __twincall_supplies = {readings, descriptors, G_N_ELEMENTS(descriptors),
                                                NULL};

/* References are relative, so all that they lead to lies in one block. */
static void *take(size_t size) {
  static max_align_t table[1024];
  static size_t used;
  max_align_t *start = table + used;
  used += 1 + (size / sizeof *table);
  REQUIRE(used <= G_N_ELEMENTS(table));
  return start;
}

static void refer(tc_reference *reference, const void *target) {
  *reference = target ? (tc_reference)((const char *)target - (const char *)reference) : 0;
}

static struct tc_type *type_of(enum tc_type_kind kind, size_t size, const struct tc_type *target) {
  struct tc_type *type = take(sizeof *type);
  *type = (struct tc_type){.size = size, .kind = kind};
  refer(&type->target, target);
  return type;
}

static struct tc_type *pointer_to(const struct tc_type *target) {
  return type_of(TC_POINTER, sizeof(void *), target);
}

typedef struct {
  const struct tc_type *type;
  struct tc_member member;
} Member;

#define WITH(type, ...)                                                                            \
  with_members(type, (Member[]){__VA_ARGS__}, sizeof((Member[]){__VA_ARGS__}) / sizeof(Member))

/* They are named a, b, c and so on. */
static struct tc_type *with_members(struct tc_type *type, const Member *given, size_t count) {
  struct tc_member *members = take(count * sizeof *members);
  for (size_t i = 0; i < count; i++) {
    members[i] = given[i].member;
    refer(&members[i].name, memset(take(2), (int)('a' + i), 1));
    refer(&members[i].type, given[i].type);
  }
  type->member_count = count;
  refer(&type->members, members);
  return type;
}

static struct tc_type *signature_of(size_t index, const char *name) {
  struct tc_type *signature = type_of(TC_FUNCTION, 0, NULL);
  callables[index] = (struct tc_callable){.name = name,
                                          .file = "sample.c",
                                          .flags = TC_IS_TARGET | TC_HAS_STATE,
                                          .weight = 1,
                                          .side[TC_NEW].signature = signature};
  return signature;
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED) {
  const Member letter = {.type = type_of(TC_CHAR, 1, NULL)};
  const Member number = {.type = type_of(TC_SIGNED, 4, NULL)};
  const Member length = {type_of(TC_UNSIGNED, 8, NULL), {.role = TC_LENGTH}};
  const Member real = {.type = type_of(TC_FLOAT, 8, NULL)};
  const Member colour = {.type = WITH(type_of(TC_ENUM, 4, NULL), {.member.position = -1},
                                      {.member.position = 2}, {.member.position = 700})};
  const Member name = {.type = type_of(TC_ARRAY, 8, letter.type)};
  struct tc_type *string = pointer_to(letter.type);
  string->flags = TC_TARGET_IS_CONST;
  struct tc_type *node = type_of(TC_STRUCT, 48, NULL);
  const Member link = {pointer_to(node), {.role = TC_LINK}};
  WITH(node, colour, name, {.type = string}, link, link)->flags = TC_HOLDS_POINTERS;
  const struct tc_type *untyped = pointer_to(NULL);
  refer(&node->name, strcpy(take(2), "n"));
  const struct tc_type *visitor =
      pointer_to(WITH(type_of(TC_FUNCTION, 0, number.type), {.type = pointer_to(node)}));
  const Member extras[TC_PLAIN_READINGS] = {number,
                                            {.type = type_of(TC_SIGNED, 8, NULL)},
                                            real,
                                            {string, {.uses = TC_TESTED_FOR_NULL}},
                                            {.type = pointer_to(number.type)}};
  for (size_t i = 0; i < TC_PLAIN_READINGS; i++)
    readings[i] = WITH(type_of(TC_FUNCTION, 0, NULL), extras[i]);

  WITH(signature_of(0, "scalars"), number, real, colour, {.type = type_of(TC_BOOL, 1, NULL)},
       {.type = type_of(TC_FLOAT, 4, NULL)}, {.type = type_of(TC_FLOAT, 16, NULL)},
       {.type = type_of(TC_UNION, 12, NULL)});
  WITH(signature_of(1, "texts"), {string, {.uses = TC_TESTED_FOR_NULL}}, {string, {.length = 3}},
       length, {string, {.length = 5}}, {string, {.role = TC_END}});
  WITH(signature_of(2, "arrays"), {pointer_to(number.type), {.length = 3}},
       {pointer_to(real.type), {.length = 3}}, {letter.type, {.role = TC_LENGTH}},
       {pointer_to(real.type), {.uses = TC_INDEXED}}, {number.type, {.role = TC_DIMENSION}});
  WITH(signature_of(3, "blocks"), {untyped, {.length = 2, .uses = TC_TESTED_FOR_NULL}},
       {pointer_to(length.type), {.role = TC_LENGTH}}, {length.type, {.role = TC_ELEMENT_SIZE}});
  WITH(signature_of(4, "trees"), {.type = pointer_to(node)}, {pointer_to(node), {.length = 3}},
       length);
  WITH(signature_of(5, "links"), {untyped, {.role = TC_ITEM}}, {string, {.role = TC_PATH}},
       {visitor, {.role = TC_CALLBACK}}, {visitor, {.role = TC_CALLBACK, .variety = TC_READS}},
       {pointer_to(node), {.role = TC_OBJECT, .variety = NODE_KIND, .uses = TC_TESTED_FOR_NULL}});
  WITH(signature_of(6, "prints"), number, {string, {.role = TC_FORMAT}});
  callables[6].flags |= TC_IS_VARIADIC;
  WITH(signature_of(7, "makes"), {pointer_to(node), {.role = TC_ZEROED, .variety = NODE_KIND}});
  callables[7].result_kind = NODE_KIND;
  callables[7].makes = 1 << NODE_KIND;
  WITH(signature_of(8, "makes"), {pointer_to(node), {.role = TC_OBJECT, .variety = NODE_KIND}});
  callables[8].needs = 1 << NODE_KIND;
  callables[8].file = "name sake.c";
  WITH(signature_of(9, "moves"), {pointer_to(letter.type), {.flags = TC_MEMBER_MAY_OVERLAP}},
       {string, {.flags = TC_MEMBER_MAY_OVERLAP}});
  callables[9].flags |= TC_MAY_REPEAT | TC_MAY_KEEP | TC_MAY_ALIAS | TC_MAY_OVERLAP;
  WITH(signature_of(10, "describes"), {pointer_to(node), {.flags = TC_MEMBER_HAS_DESCRIPTORS}},
       {pointer_to(node),
        {.flags = TC_MEMBER_HAS_DESCRIPTORS, .role = TC_CONSTANT, .uses = TC_TESTED_FOR_NULL}});
  const Member object = {pointer_to(node), {.role = TC_OBJECT, .variety = NODE_KIND}};
  WITH(signature_of(11, "pauses"), object, colour);
  callables[11].flags |= TC_SERVES_CALLBACKS;
  WITH(signature_of(12, "joins"),
       {pointer_to(object.type), {.role = TC_OBJECT, .variety = NODE_KIND, .length = 2}}, length);
  WITH(signature_of(13, "n.next_in"), object, {string, {.length = 3, .uses = TC_KEPT}}, length);
  callables[13].flags |= TC_SETS_FIELDS;
  callables[11].needs = callables[12].needs = callables[13].needs = 1 << NODE_KIND;
  return 0;
}

static struct tc_sides pretended;
static struct tc_caller caller = {.sides = &pretended};

int tc_add_callback(const struct tc_sides *sides G_GNUC_UNUSED,
                    const struct tc_value *value G_GNUC_UNUSED) {
  return 0;
}

void tc_die(const char *message) {
  fail_property(message, __FILE__, __LINE__);
}

/* No code runs. What a call was given lives on, each call of `makes` returns an object, and each
 * byte of a format reads an argument. */
static void pretend_to_call(const struct tc_decoded *decoded, size_t call) {
  struct tc_turn *turn = &caller.stock.turns[call];
  const struct tc_value *format =
      decoded->callable->flags & TC_IS_VARIADIC ? &decoded->arguments.parts[1] : NULL;
  for (size_t i = 0; format && i < tc_min(format->count, TC_MOST_EXTRAS); i++)
    turn->readings[turn->reading_count++] = format->bytes[i] % TC_PLAIN_READINGS;
  if (decoded->callable->result_kind && caller.stock.count < TC_MOST_OBJECTS) {
    caller.stock.turns[call].result = (int16_t)caller.stock.count;
    caller.stock.objects[caller.stock.count++] =
        (struct tc_object){.kind = NODE_KIND, .call = call, .holder = TC_NONE, .source = TC_NONE};
  }
  for (size_t i = 0; i < caller.stock.count; i++)
    caller.stock.objects[i].is_live = true;
}

static bool pretend_to_run(struct tc_input input, struct tc_encoding *encoding,
                           struct tc_text *why) {
  static struct tc_decoded decoded;
  struct tc_call calls[TC_MOST_CALLS];
  size_t count = tc_split_input(input, calls);
  caller.stock.count = caller.stock.files = 0;
  for (size_t i = 0; i < count && tc_decode(input, &calls[i], &decoded); i++) {
    pretended.call = i;
    if (encoding && !tc_grant_wishes(encoding, i, &decoded, &caller.stock, why))
      return false;
    if (tc_pick_links(&caller, &decoded))
      pretend_to_call(&decoded, i);
  }
  return true;
}

char *sample_print(struct tc_input input) {
  static char buffer[TC_PROGRAM_BYTES];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  pretend_to_run(input, NULL, NULL);
  tc_print_program(&text, input, TC_MOST_CALLS, &caller.stock);
  return g_strdup(buffer);
}

const char *sample_encode(const char *text, size_t size, struct tc_sequence *encoded) {
  static struct tc_arena arena;
  static struct tc_encoding encoding;
  static char reason[TC_TALLY_TEXT];
  struct tc_text why = tc_text_in(reason, sizeof reason);
  tc_arena_reset(&arena);
  const struct tc_node *program = tc_parse_program(text, size, &arena, &why);
  bool fits = program && tc_encode_program(program, &encoding, &why) &&
              pretend_to_run(tc_view(&encoding.input), &encoding, &why);
  REQUIRE(fits == !*reason);
  tc_load(encoded, tc_view(&encoding.input));
  return fits ? NULL : reason;
}

/* Encoding may take a few more bytes than the input did, and so pass a limit. */
void sample_require_round_trip(struct tc_input input) {
  static struct tc_sequence encoded;
  g_autofree char *text = sample_print(input);
  const char *misfit = sample_encode(text, strlen(text), &encoded);
  if (misfit && (strstr(misfit, "calls are longer") || strstr(misfit, "bytes are more than")))
    return;
  if (misfit)
    fail_property(g_strconcat(misfit, "\n", text, NULL), __FILE__, __LINE__);
  g_autofree char *again = sample_print(tc_view(&encoded));
  REQUIRE(g_str_equal(again, text));
}
