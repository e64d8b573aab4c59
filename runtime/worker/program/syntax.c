#include "syntax.h"

#include "types.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 512 };

struct parser {
  const char *at;
  const char *end;
  size_t line;
  size_t depth;
  struct tc_arena *arena;
  struct tc_text *why;
};

bool tc_is_program(const char *text, size_t size) {
  return size >= strlen(TC_PROGRAM_HEADER) &&
         memcmp(text, TC_PROGRAM_HEADER, strlen(TC_PROGRAM_HEADER)) == 0;
}

static bool is_word_character(char character) {
  return (character >= '0' && character <= '9') ||
         ((character | ' ') >= 'a' && (character | ' ') <= 'z') ||
         (character && strchr("_$.+-", character));
}

void tc_print_name(struct tc_text *text, const char *name) {
  const char *end = name;
  while (is_word_character(*end))
    end++;
  if (*end || end == name || tc_is_same_name(name, "_"))
    tc_print_quoted(text, name, strlen(name));
  else
    tc_print(text, "%s", name);
}

static void *expected(const struct parser *parser, const char *what) {
  tc_print(parser->why, "line %zu: expected %s", parser->line, what);
  return NULL;
}

/* The next character that is no space and no comment; 0 at the end. */
static char peek(struct parser *parser) {
  for (bool is_comment = false; parser->at < parser->end; parser->at++) {
    char next = *parser->at;
    is_comment = next == '#' || (is_comment && next != '\n');
    if (!is_comment && next != ' ' && next != '\t' && next != '\r' && next != '\n')
      return next;
    parser->line += next == '\n';
  }
  return 0;
}

static bool accept(struct parser *parser, char wanted) {
  bool is_there = peek(parser) == wanted;
  parser->at += is_there;
  return is_there;
}

static struct tc_node *new_node(const struct parser *parser, enum tc_node_kind kind,
                                size_t text_room) {
  struct tc_node *node = tc_arena_take(parser->arena, sizeof *node + text_room + 1);
  if (!node)
    return expected(parser, "a program that fits in memory");
  *node = (struct tc_node){.kind = kind, .text = (const char *)(node + 1)};
  return node;
}

static struct tc_node *parse_word(struct parser *parser) {
  size_t size = 0;
  while (parser->at + size < parser->end && is_word_character(parser->at[size]))
    size++;
  struct tc_node *node =
      size ? new_node(parser, TC_WORD_NODE, size) : expected(parser, "a name or a value");
  if (node)
    memcpy(node + 1, parser->at, node->size = size);
  parser->at += size;
  return node;
}

/* Reads what follows a backslash, and returns -1 if it is no escape. */
static int unescape(const char **at, const char *end) {
  static const char letters[] = "\"\\nrt";
  const char *letter = **at ? strchr(letters, **at) : NULL;
  if (letter) {
    ++*at;
    return "\"\\\n\r\t"[letter - letters];
  }
  int byte = -1;
  for (int digits = 0; digits < 3 && *at < end && **at >= '0' && **at <= '7'; digits++)
    byte = (digits ? byte * 8 : 0) + *(*at)++ - '0';
  return byte > UINT8_MAX ? -1 : byte;
}

static struct tc_node *parse_string(struct parser *parser) {
  const char *close = parser->at;
  while (close < parser->end && *close != '"' && *close != '\n')
    close += *close == '\\' && close + 1 < parser->end ? 2 : 1;
  if (close == parser->end || *close != '"')
    return expected(parser, "the end of the string");
  struct tc_node *node = new_node(parser, TC_STRING_NODE, (size_t)(close - parser->at));
  while (node && parser->at < close) {
    int byte = (unsigned char)*parser->at++;
    byte = byte == '\\' ? unescape(&parser->at, close) : byte;
    if (byte < 0)
      return expected(parser, "one of \" \\ n r t, or an octal number, after a backslash");
    ((char *)(node + 1))[node->size++] = (char)byte;
  }
  parser->at = close + 1;
  return node;
}

static struct tc_node *parse_value(struct parser *parser);

/* A value, perhaps after a name and the separator. */
static struct tc_node *parse_named(struct parser *parser, char separator) {
  struct tc_node *name = parse_value(parser);
  if (!name || name->kind > TC_STRING_NODE || !accept(parser, separator))
    return name;
  struct tc_node *node = parse_value(parser);
  if (node)
    node->name = name->text;
  return node;
}

static struct tc_node *parse_children(struct parser *parser, struct tc_node *parent,
                                      const char *close) {
  if (!parent)
    return NULL;
  if (++parser->depth > DEEPEST_NESTING)
    return expected(parser, "fewer brackets inside one another");
  for (const struct tc_node **link = &parent->first; !accept(parser, *close); parent->count++) {
    if (parent->count > 0 && !accept(parser, ',')) {
      expected(parser, "a comma or ");
      tc_print(parser->why, "%s", close);
      return NULL;
    }
    struct tc_node *child = *close == ']' ? parse_value(parser) : parse_named(parser, ':');
    if (!child)
      return NULL;
    *link = child;
    link = &child->next;
  }
  parser->depth--;
  return parent;
}

static struct tc_node *parse_value(struct parser *parser) {
  if (accept(parser, '['))
    return parse_children(parser, new_node(parser, TC_LIST_NODE, 0), "]");
  if (accept(parser, '{'))
    return parse_children(parser, new_node(parser, TC_FIELDS_NODE, 0), "}");
  struct tc_node *node = accept(parser, '"') ? parse_string(parser) : parse_word(parser);
  if (!node || !accept(parser, '('))
    return node;
  node->kind = TC_CALL_NODE;
  return parse_children(parser, node, ")");
}

static bool parse_header(struct parser *parser) {
  if (!tc_is_program(parser->at, (size_t)(parser->end - parser->at)))
    return expected(parser, "the words \"" TC_PROGRAM_HEADER "\"");
  parser->at += strlen(TC_PROGRAM_HEADER);
  peek(parser);
  const struct tc_node *word = parse_word(parser);
  if (!word)
    return false;
  char *end = NULL;
  bool is_known = strtol(word->text, &end, 10) == TC_PROGRAM_VERSION && !*end;
  if (!is_known)
    tc_print(parser->why, "the program's version is %s, and this twincall knows %d", word->text,
             TC_PROGRAM_VERSION);
  return is_known;
}

const struct tc_node *tc_parse_program(const char *text, size_t size, struct tc_arena *arena,
                                       struct tc_text *why) {
  struct parser parser = {.at = text, .end = text + size, .line = 1, .arena = arena, .why = why};
  if (size > TC_PROGRAM_BYTES)
    return expected(&parser, "at most 16 MiB of text");
  struct tc_node *program = parse_header(&parser) ? new_node(&parser, TC_LIST_NODE, 0) : NULL;
  if (!program)
    return NULL;
  for (const struct tc_node **link = &program->first; peek(&parser) || parser.at < parser.end;) {
    size_t line = parser.line;
    struct tc_node *call = parse_named(&parser, '=');
    if (!call)
      return NULL;
    if (call->kind != TC_CALL_NODE) {
      parser.line = line;
      return expected(&parser, "a call, such as push(value: 5)");
    }
    *link = call;
    link = &call->next;
    program->count++;
  }
  return program;
}
