/* Changes what an executable is given: its arguments, variables, files and stdin, or its bytes. */
#include "launches.h"
#include "seeds.h"

#include <string.h>

enum { SHORT_TEXT = 96, GROWTH = 512, LONGEST_ENDING = 8, LONGEST_PASSAGE = 2048 };
enum { MOST_PRODUCTS = 32 };

static struct tc_arena arena;

void tc_forget_details(void) {
  tc_arena_reset(&arena);
}

static void *take(size_t size) {
  void *room = tc_arena_take(&arena, size + 1);
  if (!room)
    tc_die("out of memory");
  return room;
}

static struct tc_input bytes_of(const char *text) {
  return (struct tc_input){(const uint8_t *)text, strlen(text)};
}

static struct tc_input joined(struct tc_input first, struct tc_input second) {
  uint8_t *both = take(first.size + second.size);
  tc_copy(both, first.bytes, first.size);
  tc_copy(both + first.size, second.bytes, second.size);
  return (struct tc_input){both, tc_min(first.size + second.size, TC_LONGEST_DETAIL)};
}

/* Favours the first words, since the plugin lists those nearest to main first. */
static const char *some_of(const struct tc_words *words) {
  return words->count
             ? words->items[tc_below(tc_one_in(2) ? words->count : 1 + tc_below(words->count))]
             : "";
}

static struct tc_input some_number(void) {
  struct tc_text text = tc_text_in(take(SHORT_TEXT), SHORT_TEXT);
  tc_print(&text, "%ld", tc_one_in(2) ? (long)tc_below(13) : (long)tc_some_integer(0, 32));
  return bytes_of(text.bytes);
}

/* *Products* are outputs of earlier launches, kept as inputs: a decompressor needs what the
 * compressor wrote. */
static struct {
  size_t size;
  uint8_t bytes[TC_LONGEST_PRODUCT];
} products[MOST_PRODUCTS];
static size_t products_seen;

void tc_keep_product(struct tc_input bytes) {
  const size_t at = products_seen < MOST_PRODUCTS ? products_seen : tc_below(MOST_PRODUCTS);
  products_seen++;
  products[at].size = tc_min(bytes.size, TC_LONGEST_PRODUCT);
  tc_copy(products[at].bytes, bytes.bytes, products[at].size);
}

struct tc_input tc_some_sample(size_t most) {
  const size_t at = tc_below(tc_min(products_seen, MOST_PRODUCTS));
  if (products_seen > 0 && products[at].size <= most && tc_one_in(3))
    return (struct tc_input){products[at].bytes, products[at].size};
  const struct tc_seed *seed = tc_some_seed(TC_INPUT_SEEDS, most);
  return seed ? (struct tc_input){seed->bytes, seed->size} : some_number();
}

static struct tc_input some_word(const struct tc_executable *executable) {
  static const char *const usual[] = {"", "-", "--", "a", "x y"};
  switch (tc_below(5)) {
  case 0:
    return some_number();
  case 1:
    return bytes_of(usual[tc_below(sizeof usual / sizeof *usual)]);
  case 2:
    return tc_some_sample(tc_one_in(2) ? SHORT_TEXT : LONGEST_PASSAGE);
  default:
    return bytes_of(some_of(&executable->words));
  }
}

static size_t some_line_start(struct tc_input text, size_t from) {
  const uint8_t *end = from < text.size ? memchr(text.bytes + from, '\n', text.size - from) : NULL;
  return end ? (size_t)(end + 1 - text.bytes) : text.size;
}

/* Whole lines of a script are likely to be a script too. */
static struct tc_input some_lines(struct tc_input text) {
  size_t start = tc_one_in(4) ? 0 : some_line_start(text, tc_below(text.size));
  size_t end = some_line_start(text, start + tc_below(1 + tc_below(LONGEST_PASSAGE)));
  return (struct tc_input){text.bytes + start, end - start};
}

static struct tc_input with_insertion(struct tc_input bytes, size_t at, struct tc_input more) {
  return joined(joined((struct tc_input){bytes.bytes, at}, more),
                (struct tc_input){bytes.bytes + at, bytes.size - at});
}

static bool is_text(struct tc_input bytes) {
  return bytes.size > 0 && !memchr(bytes.bytes, 0, bytes.size);
}

struct tc_input tc_vary_bytes(const struct tc_executable *executable, struct tc_input bytes) {
  switch (tc_below(bytes.size > LONGEST_PASSAGE ? 20 : 16)) {
  case 0:
    return tc_some_sample(TC_LONGEST_DETAIL);
  case 1:
    return with_insertion(bytes, some_line_start(bytes, tc_below(bytes.size)),
                          some_lines(tc_some_sample(TC_LONGEST_DETAIL)));
  case 2:
    return with_insertion(bytes, tc_below(bytes.size + 1), some_word(executable));
  case 16 ... 19:
    return some_lines(bytes);
  default:
    break;
  }
  const size_t most = tc_min(bytes.size + (tc_one_in(4) ? 8 * GROWTH : GROWTH), TC_LONGEST_DETAIL);
  const size_t size = tc_min(bytes.size, most);
  uint8_t *copy = take(most);
  tc_copy(copy, bytes.bytes, size);
  if (size == 0 || tc_below(3) < (is_text(bytes) ? 2 : 1))
    return (struct tc_input){copy, tc_change_text(copy, size, most)};
  if (tc_one_in(4)) {
    copy[tc_below(size)] = tc_one_in(2) ? tc_some_constant() : tc_random();
    return (struct tc_input){copy, size};
  }
  return (struct tc_input){copy, LLVMFuzzerMutate(copy, size, most)};
}

struct tc_detail tc_argument_detail(const char *text) {
  return (struct tc_detail){.kind = TC_ARGUMENT, .value = bytes_of(text)};
}

static bool has_file(const struct tc_launch *launch, const char *name) {
  for (size_t i = 0; i < launch->count; i++)
    if (launch->details[i].kind == TC_FILE && tc_is_same_name(launch->details[i].name, name))
      return true;
  return false;
}

struct tc_detail tc_file_detail(const struct tc_launch *launch, struct tc_input contents,
                                const char *model) {
  const char *ending = strrchr(model, '.');
  if (!ending || strpbrk(ending, "/$*{}") || strlen(ending) > LONGEST_ENDING)
    ending = "";
  char *name = take(SHORT_TEXT);
  for (int number = 1; number == 1 || has_file(launch, name); number++) {
    struct tc_text text = tc_text_in(name, SHORT_TEXT);
    tc_print(&text, "in%d%s", number, ending);
  }
  return (struct tc_detail){.kind = TC_FILE, .name = name, .value = contents};
}

static struct tc_input some_contents(const struct tc_executable *executable) {
  return tc_one_in(2) ? tc_some_sample(TC_LONGEST_DETAIL) : some_word(executable);
}

static void add_argument(struct tc_launch *launch, size_t at, struct tc_input word) {
  tc_insert_detail(launch, at, (struct tc_detail){.kind = TC_ARGUMENT, .value = word});
}

static void add_file(struct tc_launch *launch, size_t at) {
  const struct tc_detail file = tc_file_detail(launch, some_contents(launch->executable),
                                               some_of(&launch->executable->words));
  tc_insert_detail(launch, at, tc_argument_detail(file.name));
  tc_insert_detail(launch, launch->count, file);
}

static void add_option(struct tc_launch *launch, size_t at) {
  const struct tc_executable *executable = launch->executable;
  struct tc_input option = bytes_of(some_of(&executable->options));
  if (tc_one_in(8) || (option.size && option.bytes[option.size - 1] == '='))
    option = joined(option, tc_one_in(2) ? some_number() : some_word(executable));
  else if (tc_one_in(4))
    add_argument(launch, at, tc_one_in(2) ? some_number() : some_word(executable));
  else if (tc_one_in(4))
    add_file(launch, at);
  add_argument(launch, at, option);
}

/* Adds a detail, in place of any with the same kind and name. */
static void set_detail(struct tc_launch *launch, struct tc_detail detail) {
  for (size_t i = launch->count; i-- > 0;)
    if (launch->details[i].kind == detail.kind &&
        tc_is_same_name(launch->details[i].name ? launch->details[i].name : "", detail.name))
      tc_remove_detail(launch, i);
  tc_insert_detail(launch, launch->count, detail);
}

static void add_detail(struct tc_launch *launch) {
  const struct tc_executable *executable = launch->executable;
  const size_t at = tc_one_in(3) ? 0 : tc_below(launch->count + 1);
  const size_t choice = tc_below(10);
  if (choice < 4 && executable->options.count)
    add_option(launch, at);
  else if (choice == 4 && executable->variables.count)
    set_detail(launch, (struct tc_detail){.kind = TC_VARIABLE,
                                          .name = some_of(&executable->variables),
                                          .value = some_word(executable)});
  else if (choice == 5)
    set_detail(launch, (struct tc_detail){
                           .kind = TC_STDIN, .name = "", .value = some_contents(executable)});
  else if (choice >= 8)
    add_file(launch, at);
  else
    add_argument(launch, at, some_word(executable));
}

/* Favours details with longer values, which have more to change. */
static size_t some_detail(const struct tc_launch *launch) {
  size_t one = tc_below(launch->count);
  size_t other = tc_below(launch->count);
  return launch->details[one].value.size > launch->details[other].value.size ? one : other;
}

static void change_once(struct tc_launch *launch) {
  const bool has_command = launch->executable->kind != TC_FOUND_HARNESS;
  if (!has_command && launch->count == 0)
    tc_insert_detail(launch, 0, (struct tc_detail){.kind = TC_DATA, .value = bytes_of("")});
  const size_t at = launch->count ? some_detail(launch) : 0;
  struct tc_detail *detail = &launch->details[at];
  if (launch->count == 0 || detail->kind >= TC_CASE || (has_command && tc_one_in(3)))
    add_detail(launch);
  else if (has_command && tc_one_in(6))
    tc_remove_detail(launch, tc_below(launch->count));
  else if (has_command && (detail->kind == TC_FILE || detail->kind == TC_STDIN) && tc_one_in(6))
    detail->value = tc_some_sample(TC_LONGEST_DETAIL);
  else
    detail->value = tc_vary_bytes(launch->executable, detail->value);
}

void tc_change_launch(struct tc_launch *launch) {
  do
    change_once(launch);
  while (tc_one_in(3));
}
