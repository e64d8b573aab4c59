/* Follows a printf format to the arguments that are more than values: %n writes, %s reads, and %p
 * turns an address, which is never a difference, into text, which is. Sides that run apart have no
 * address in common, so there each address is printed as a stand-in. */
#include "format.h"
#include "record.h"

#include <limits.h>

enum { MAX_ARGUMENTS = 128, NO_ARGUMENT = -1 };

enum argument_class { WORD, DOUBLE, LONG_DOUBLE };

struct conversion {
  char letter;
  size_t integer_size;
  bool is_long_double;
  long precision; /* negative if there is none */
  int precision_argument;
  int argument;
};

struct parser {
  const char *rest;
  int next_argument;
  int argument_count;
};

static long parse_number(struct parser *parser) {
  long number = 0;
  for (; *parser->rest >= '0' && *parser->rest <= '9'; parser->rest++)
    if (number <= INT32_MAX)
      number = number * 10 + (*parser->rest - '0');
  return number;
}

/* Parses the "3$" of a numbered argument. */
static int parse_position(struct parser *parser) {
  const char *start = parser->rest;
  long number = parse_number(parser);
  if (number > 0 && *parser->rest == '$') {
    parser->rest++;
    return (int)tc_smaller((size_t)number - 1, MAX_ARGUMENTS);
  }
  parser->rest = start;
  return NO_ARGUMENT;
}

static int take_argument(struct parser *parser, int position) {
  int argument = position == NO_ARGUMENT ? parser->next_argument++ : position;
  if (argument >= parser->argument_count)
    parser->argument_count = argument + 1;
  return argument;
}

static int parse_star(struct parser *parser) {
  if (*parser->rest != '*')
    return NO_ARGUMENT;
  parser->rest++;
  return take_argument(parser, parse_position(parser));
}

static void parse_length(struct parser *parser, struct conversion *conversion) {
  conversion->integer_size = sizeof(int);
  if (*parser->rest == 'w') { /* C23's %w32d and %wf32d; only the fast 8 bits are not a long */
    bool is_fast = *++parser->rest == 'f';
    parser->rest += is_fast;
    size_t size = (size_t)parse_number(parser) / CHAR_BIT;
    conversion->integer_size = is_fast && size > 1 ? sizeof(long) : tc_smaller(size, sizeof(long));
  }
  for (char previous = 0; tc_is_one_of(*parser->rest, "hlLqjzZt"); previous = *parser->rest++) {
    char c = *parser->rest;
    conversion->integer_size = c == 'h' ? conversion->integer_size / 2 : sizeof(long);
    conversion->is_long_double = c == 'L' || c == 'q' || (c == 'l' && previous == 'l');
  }
}

static bool next_conversion(struct parser *parser, struct conversion *conversion) {
  parser->rest = strchrnul(parser->rest, '%');
  if (!*parser->rest)
    return false;
  parser->rest++;
  *conversion = (struct conversion){
      .precision = -1, .precision_argument = NO_ARGUMENT, .argument = NO_ARGUMENT};
  int position = parse_position(parser);
  while (tc_is_one_of(*parser->rest, "-+ #0'I"))
    parser->rest++;
  parse_star(parser);
  parse_number(parser);
  if (*parser->rest == '.') {
    parser->rest++;
    conversion->precision_argument = parse_star(parser);
    conversion->precision = parse_number(parser);
  }
  parse_length(parser, conversion);
  conversion->letter = *parser->rest;
  if (!conversion->letter)
    return false;
  parser->rest++;
  if (tc_is_one_of(conversion->letter, "diouxXbBcCsSpnaAeEfFgG"))
    conversion->argument = take_argument(parser, position);
  return true;
}

/* Where va_arg will read the next integer or pointer. */
static void **next_word_of(va_list arguments) {
  enum { BYTES_OF_REGISTERS = 48 };
  return arguments->gp_offset < BYTES_OF_REGISTERS
             ? (void **)((char *)arguments->reg_save_area + arguments->gp_offset)
             : (void **)arguments->overflow_arg_area;
}

/* Returns how many arguments the format takes. Integers and pointers are passed alike. */
static int find_arguments(const char *format, va_list arguments, void **words[MAX_ARGUMENTS]) {
  unsigned char classes[MAX_ARGUMENTS] = {WORD};
  struct parser parser = {.rest = format};
  for (struct conversion conversion; next_conversion(&parser, &conversion);)
    if (tc_is_one_of(conversion.letter, "aAeEfFgG") && conversion.argument < MAX_ARGUMENTS)
      classes[conversion.argument] = conversion.is_long_double ? LONG_DOUBLE : DOUBLE;
  va_list copy;
  va_copy(copy, arguments);
  for (int i = 0; i < parser.argument_count && i < MAX_ARGUMENTS; i++) {
    words[i] = classes[i] == WORD ? next_word_of(copy) : NULL;
    if (classes[i] == WORD)
      (void)va_arg(copy, void *);
    if (classes[i] == DOUBLE)
      (void)va_arg(copy, double);
    if (classes[i] == LONG_DOUBLE)
      (void)va_arg(copy, long double);
  }
  va_end(copy);
  return parser.argument_count;
}

/* The nth address that a side prints gets the nth stand-in, which is above all real ones. A small
 * number that passes for a pointer is data, and stays. So does a stand-in, as one list of arguments
 * may be formatted twice. */
static void *stand_in_for(void *address) {
  enum { LOWEST_ADDRESS = 1 << 16, SPACING = 16 };
  static const uintptr_t first_stand_in = 0xadd000000000;
  static const struct tc_entry_kind count_kind = {.size = sizeof(size_t)};
  static const struct tc_entry_kind address_kind = {.size = sizeof address};
  if ((uintptr_t)address < LOWEST_ADDRESS || (uintptr_t)address >= first_stand_in)
    return address;
  size_t *count = tc_entry(&count_kind, NULL, 0);
  void **stand_in = tc_entry(&address_kind, (const void *)&address, sizeof address);
  if (!*stand_in)
    *stand_in = (void *)(first_stand_in + SPACING * ++*count);
  return *stand_in;
}

static bool is_printed_alike(const void *address) {
  static const char source;
  struct tc_question question = {.source = &source};
  const void *printed_live;
  if (tc_replaying())
    return !tc_recall(&question, &printed_live, sizeof printed_live) || printed_live == address;
  tc_remember(&question, &address, sizeof address);
  return true;
}

static void will_print_address(void **argument) {
  if (tc_replaying_apart())
    *argument = stand_in_for(*argument);
  else if (!is_printed_alike(*argument))
    tc_give_up("formats an address with %%p, and it is not the same on both sides");
}

static void *word_at(void **const *words, int argument) {
  return argument == NO_ARGUMENT || !words[argument] ? NULL : *words[argument];
}

static void will_convert(const struct conversion *conversion, void **const *words) {
  void *pointer = word_at(words, conversion->argument);
  if (!pointer)
    return;
  long precision = conversion->precision_argument == NO_ARGUMENT
                       ? conversion->precision
                       : (int)(intptr_t)word_at(words, conversion->precision_argument);
  size_t limit = precision < 0 ? SIZE_MAX : (size_t)precision;
  char letter = conversion->letter;
  if (letter == 'n')
    tc_will_write(pointer, conversion->integer_size);
  else if (letter == 'p')
    will_print_address(words[conversion->argument]);
  else if (letter == 'S' || (letter == 's' && conversion->integer_size == sizeof(long)))
    tc_wide_length(pointer, limit);
  else if (letter == 's')
    tc_will_read_string(pointer, limit);
}

/* A quick look, which spares most formats the parser. It may err towards true. */
static bool has_count_or_address(const char *format) {
  bool in_conversion = false;
  for (; *format; format++) {
    char c = *format;
    if (!in_conversion)
      in_conversion = c == '%';
    else if (c == 'n' || c == 'p')
      return true;
    else if (tc_is_one_of(c, "dsuxcg") || (c == 'f' && format[-1] != 'w'))
      in_conversion = false;
  }
  return false;
}

void tc_will_format(const char *format, va_list arguments) {
  if (!format)
    return;
  if (tc_checks_reads())
    tc_will_read_string(format, SIZE_MAX);
  else if (!has_count_or_address(format))
    return;
  void **words[MAX_ARGUMENTS] = {NULL};
  if (find_arguments(format, arguments, words) > MAX_ARGUMENTS) {
    tc_give_up("calls printf or its like with more than %d arguments", MAX_ARGUMENTS);
    return;
  }
  struct parser parser = {.rest = format};
  for (struct conversion conversion; next_conversion(&parser, &conversion);)
    will_convert(&conversion, words);
}
