#include "pieces.h"

#include "search.h"

#include <string.h>

enum { MOST_TOKENS = 8, MOST_LINES = 4 };

static const char openers[] = "([{<\"'";
static const char closers[] = ")]}>\"'";

static bool is_digit(uint8_t byte) {
  return byte >= '0' && byte <= '9';
}

static bool is_in_word(uint8_t byte) {
  return is_digit(byte) || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || byte == '_';
}

static bool is_in_line(uint8_t byte) {
  return byte != '\n';
}

static struct tc_piece run_around(struct tc_input text, size_t at, bool (*belongs)(uint8_t)) {
  struct tc_piece run = {at, at};
  while (run.start > 0 && belongs(text.bytes[run.start - 1]))
    run.start--;
  while (run.end < text.size && belongs(text.bytes[run.end]))
    run.end++;
  return run;
}

static struct tc_piece token_at(struct tc_input text, size_t at) {
  if (at >= text.size)
    return (struct tc_piece){text.size, text.size};
  return is_in_word(text.bytes[at]) ? run_around(text, at, is_in_word)
                                    : (struct tc_piece){at, at + 1};
}

struct tc_piece tc_some_token(struct tc_input text) {
  return token_at(text, tc_below(text.size));
}

struct tc_piece tc_last_word(struct tc_input text) {
  size_t end = text.size;
  while (end > 0 && !is_in_word(text.bytes[end - 1]))
    end--;
  return run_around(text, end, is_in_word);
}

struct tc_piece tc_some_numeral(struct tc_input text) {
  for (size_t i = 0, first = tc_below(text.size); i < text.size; i++)
    if (is_digit(text.bytes[(first + i) % text.size]))
      return run_around(text, (first + i) % text.size, is_digit);
  return (struct tc_piece){0};
}

/* The index just past the closer that matches the bracket `openers[sort]` at `at`; 0 if none
 * does. */
static size_t end_of_group(struct tc_input text, size_t at, size_t sort) {
  size_t depth = 1;
  while (depth > 0 && ++at < text.size)
    depth += text.bytes[at] == (uint8_t)closers[sort] ? (size_t)-1
                                                      : text.bytes[at] == (uint8_t)openers[sort];
  return depth == 0 ? at + 1 : 0;
}

struct tc_piece tc_some_group(struct tc_input text, int opener) {
  enum { MOST_UNCLOSED = 4 };
  for (size_t i = 0, first = tc_below(text.size), unclosed = 0;
       i < text.size && unclosed < MOST_UNCLOSED; i++) {
    const size_t at = (first + i) % text.size;
    size_t sort = 0;
    while (openers[sort] && (uint8_t)openers[sort] != text.bytes[at])
      sort++;
    if (!openers[sort] || (opener && opener != text.bytes[at]))
      continue;
    const size_t end = end_of_group(text, at, sort);
    if (end)
      return (struct tc_piece){at, end};
    unclosed++;
  }
  return (struct tc_piece){0};
}

static struct tc_piece some_lines(struct tc_input text) {
  struct tc_piece lines = run_around(text, tc_below(text.size), is_in_line);
  for (size_t more = tc_one_in(2) ? 0 : tc_below(MOST_LINES); more && lines.end < text.size; more--)
    lines.end = run_around(text, lines.end + 1, is_in_line).end;
  lines.end += lines.end < text.size;
  return lines;
}

struct tc_piece tc_some_piece(struct tc_input text) {
  struct tc_piece piece = tc_one_in(3) ? tc_some_group(text, 0) : (struct tc_piece){0};
  if (piece.end)
    return piece;
  if (tc_one_in(3))
    return some_lines(text);
  piece = tc_some_token(text);
  for (size_t more = tc_one_in(3) ? 0 : tc_below(MOST_TOKENS); more > 0; more--)
    piece.end = token_at(text, piece.end).end;
  return piece;
}

size_t tc_some_gap(struct tc_input text) {
  if (tc_one_in(4))
    return tc_one_in(3) ? 0 : text.size;
  const struct tc_piece piece = tc_one_in(2) ? tc_some_token(text) : tc_some_piece(text);
  return tc_one_in(2) ? piece.start : piece.end;
}
