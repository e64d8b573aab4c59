/* Makes one value of a call about as large as a limit in the code near the change: the length of a
 * text or array, how often a piece is repeated or nested, how often the call is made, or a
 * number. */
#include "pieces.h"
#include "search.h"

#include <string.h>

enum { LEAST_SIZE = 16, LONGEST_PIECE = 64, ONE_TRY_IN = 8 };
/* Inputs this large are tried seldom, so they aim more closely at the limit. */
enum { DEAR_SIZE = 20 << 10 };

static struct tc_decoded decoded;

/* Powers of two are tried too, since a limit may hide in an integer type or in a library. */
static size_t some_size(void) {
  static const size_t usual[] = {1 << 8, 1 << 10, 1 << 12, 1 << 13, 1 << 15, 1 << 16, 1 << 20};
  const size_t limit = __twincall_plan.guide->limit_count && !tc_one_in(4)
                           ? tc_some_limit()
                           : usual[tc_below(sizeof usual / sizeof *usual)];
  if (tc_one_in(limit < DEAR_SIZE ? 4 : 8))
    return limit + (tc_one_in(2) ? tc_below(limit) : tc_below(33) - 16);
  return limit + (tc_one_in(8) ? 2 : tc_below(3) - 1);
}

static void add_piece(struct tc_pattern *pattern, struct tc_input text, size_t start, size_t end,
                      size_t count) {
  tc_add_run(pattern, text.bytes + start, end - start, count);
}

static struct tc_piece short_piece(struct tc_input text) {
  const size_t at = tc_below(text.size);
  struct tc_piece piece = tc_one_in(2) ? tc_some_piece(text) : (struct tc_piece){at, at + 1};
  piece.end = tc_min(tc_max(piece.end, piece.start + 1), piece.start + LONGEST_PIECE);
  return piece.end <= text.size ? piece : (struct tc_piece){0, 1};
}

/* Repeats one piece of the text. At random, `size` is the length of the whole text, the length of
 * the repeated part, or the number of repeats. */
static void lengthen(struct tc_pattern *pattern, struct tc_input text, size_t size) {
  const struct tc_piece piece = short_piece(text);
  const size_t length = piece.end - piece.start;
  const size_t rest = text.size - length;
  const size_t filled = size > rest && !tc_one_in(size < DEAR_SIZE ? 2 : 4) ? size - rest
                        : tc_one_in(2)                                      ? size
                                                                            : size * length;
  add_piece(pattern, text, 0, piece.start, 1);
  add_piece(pattern, text, piece.start, piece.end, filled / length);
  add_piece(pattern, text, piece.start, piece.start + filled % length, 1);
  add_piece(pattern, text, piece.end, text.size, 1);
}

/* Repeats what lies on both sides of a token `depth` times, so that `(1)` becomes `(((1)))`. */
static void nest(struct tc_pattern *pattern, struct tc_input text, size_t depth) {
  static const char groups[][4] = {"(1)", "[1]", "{a}"};
  if (!tc_some_group(text, 0).end && tc_one_in(2))
    text = (struct tc_input){(const uint8_t *)groups[tc_below(sizeof groups / sizeof *groups)],
                             sizeof *groups - 1};
  struct tc_piece outer = tc_some_group(text, 0);
  if (outer.end && tc_one_in(2)) { /* the rest may be malformed */
    text = tc_bytes_of_piece(text, outer);
    outer = (struct tc_piece){0, text.size};
  }
  const bool is_group = outer.end && !tc_one_in(4);
  outer = is_group ? outer : tc_some_piece(text);
  struct tc_piece inner = {outer.start + 1, outer.end - 1};
  if (!is_group || tc_one_in(3)) {
    inner = tc_some_token(tc_bytes_of_piece(text, outer));
    inner = (struct tc_piece){outer.start + inner.start, outer.start + inner.end};
  }
  add_piece(pattern, text, 0, outer.start, 1);
  add_piece(pattern, text, outer.start, inner.start, depth);
  add_piece(pattern, text, inner.start, inner.end, 1);
  add_piece(pattern, text, inner.end, outer.end, depth);
  add_piece(pattern, text, outer.end, text.size, 1);
}

/* A text to repeat. Some have a space or a newline, for code that counts words or lines. */
static struct tc_input some_filler(void) {
  static const char *const fillers[] = {"a", "a ", "a\n", "1", "\xff"};
  const char *filler = fillers[tc_below(sizeof fillers / sizeof *fillers)];
  return (struct tc_input){(const uint8_t *)filler, strlen(filler)};
}

static uint8_t *bytes_of(struct tc_sequence *input, const struct tc_call *call,
                         const struct tc_field *field) {
  return input->bytes + call->start + TC_CALL_HEADER + field->start;
}

static void stretch_blob(struct tc_sequence *input, struct tc_call *call,
                         const struct tc_field *field, size_t size) {
  struct tc_pattern pattern;
  uint8_t flat[TC_LONGEST_BLOB];
  uint8_t blob[TC_LONGEST_BLOB];
  struct tc_input text = {bytes_of(input, call, field), field->size};
  if (tc_read_pattern(text.bytes, text.size, &pattern))
    text = (struct tc_input){flat, tc_flatten_pattern(&pattern, flat)};
  if (field->type && field->type->kind == TC_CHAR)
    text.size = strnlen((const char *)text.bytes, text.size);
  text = text.size == 0 || tc_one_in(16) ? some_filler() : text;
  pattern.run_count = 0;
  (tc_one_in(size < DEAR_SIZE ? 4 : 8) ? nest : lengthen)(&pattern, text, size);
  const size_t blob_size = tc_write_pattern(&pattern, blob);
  if (blob_size > 0 && tc_replace_blob(input, call, field, blob, blob_size))
    call->size += blob_size - field->size;
}

static void flatten_patterns(struct tc_sequence *input) {
  struct tc_call calls[TC_MOST_CALLS];
  struct tc_pattern pattern;
  struct tc_field field = {0};
  uint8_t flat[TC_LONGEST_BLOB];
  for (size_t i = tc_split_input(tc_view(input), calls); i-- > 0;) {
    const uint8_t *arguments = input->bytes + calls[i].start + TC_CALL_HEADER;
    for (const uint8_t *blob;
         (blob = tc_find_pattern(arguments, calls[i].size, &field.size, &pattern));) {
      const size_t size = tc_flatten_pattern(&pattern, flat);
      field.start = blob - arguments;
      tc_replace_blob(input, &calls[i], &field, flat, size);
      calls[i].size -= field.size - size;
    }
  }
}

/* Enlarges the chosen blob, and sometimes the others too, as an output buffer must fit the input.
 * It goes from last to first, since resizing a blob moves those after it. */
static void stretch_blobs(struct tc_sequence *input, struct tc_call *call, size_t chosen,
                          size_t size) {
  const size_t others = tc_one_in(3) ? size * (1 + tc_below(2)) + tc_below(3) : 0;
  for (size_t i = decoded.field_count, left = TC_MOST_PATTERNS - 1; i-- > 0;) {
    if (i == chosen) {
      stretch_blob(input, call, &decoded.fields[i], size);
    } else if (others && left && decoded.fields[i].kind == TC_SIZED_BLOB) {
      stretch_blob(input, call, &decoded.fields[i], others);
      left--;
    }
  }
  if (!tc_decode(tc_view(input), call, &decoded) ||
      decoded.expanded_count !=
          tc_repeated_bytes(input->bytes + call->start, tc_end_of(call) - call->start))
    flatten_patterns(input);
}

static void put_field(struct tc_sequence *input, struct tc_call *call, unsigned field,
                      uint64_t value) {
  if (!field || field > decoded.field_count)
    return;
  memcpy(bytes_of(input, call, &decoded.fields[field - 1]), &value,
         tc_min(decoded.fields[field - 1].size, sizeof value));
  decoded.field_count *= tc_decode_for_change(input, call, &decoded);
}

static void choose_counting(struct tc_sequence *input, struct tc_call *call) {
  put_field(input, call, decoded.tail.counting_field,
            (tc_one_in(3) ? TC_ALTERNATES : 0) | (tc_one_in(2)   ? 0
                                                  : tc_one_in(4) ? TC_COUNTS_DOWN
                                                                 : TC_COUNTS_UP));
}

/* 0 unless the field can be given a size. */
static size_t weight_of(const struct tc_callable *callable, size_t index, size_t size) {
  enum { OF_A_NUMBER = 1, OF_ROUNDS = 4, OF_CONTENTS = 4, TIMES_FOR_A_TARGET = 3 };
  const struct tc_field *field = &decoded.fields[index];
  size_t weight = 0;
  if (index + 1 == decoded.tail.manner_field)
    weight =
        callable->flags & TC_MAY_REPEAT && callable->flags & TC_HAS_STATE && size <= TC_MOST_REPEATS
            ? OF_ROUNDS
            : 0;
  else if (index + 1 == decoded.tail.length_field || field->kind == TC_SIZED_BLOB)
    weight = OF_CONTENTS;
  else if (field->kind == TC_NUMBER_FIELD && !field->is_minor && index < TC_MOST_PARAMETERS &&
           !decoded.tail.length_field && field->size > 1)
    weight = field->type->kind == TC_SIGNED || field->type->kind == TC_UNSIGNED ? OF_A_NUMBER : 0;
  return callable->weight ? TIMES_FOR_A_TARGET * weight : weight;
}

static void give_size(struct tc_sequence *input, struct tc_call *call, size_t index, size_t size) {
  if (decoded.fields[index].kind == TC_SIZED_BLOB) {
    stretch_blobs(input, call, index, size);
  } else if (index + 1 == decoded.tail.manner_field) {
    put_field(input, call, index + 1, TC_REPEATS);
    put_field(input, call, index + 2, size);
    choose_counting(input, call);
  } else if (index + 1 == decoded.tail.length_field) {
    put_field(input, call, index + 1, size);
    choose_counting(input, call);
  } else {
    put_field(input, call, index + 1, size);
    tc_note_large_number(size);
  }
}

/* Not in `twincall fuzz`: with no old side, a large input may be one that callers must not pass. */
bool tc_try_size(struct tc_sequence *input) {
  const size_t size = tc_is_single() || !tc_one_in(ONE_TRY_IN) ? 0 : some_size();
  if (size < LEAST_SIZE || !tc_can_afford(size))
    return false;
  struct tc_call calls[TC_MOST_CALLS];
  size_t total = 0;
  size_t call = 0;
  size_t field = 0;
  for (size_t i = 0, count = tc_split_input(tc_view(input), calls); i < count; i++) {
    for (size_t j = 0,
                fields = tc_decode(tc_view(input), &calls[i], &decoded) ? decoded.field_count : 0;
         j < fields; j++) {
      const size_t weight = weight_of(calls[i].callable, j, size);
      total += weight;
      if (weight && tc_below(total) < weight) {
        call = i;
        field = j;
      }
    }
  }
  if (total == 0 || (tc_has_had_its_share(calls[call].callable, size) && !tc_one_in(ONE_TRY_IN)) ||
      !tc_decode_for_change(input, &calls[call], &decoded))
    return false;
  give_size(input, &calls[call], field, size);
  return true;
}

bool tc_change_pattern(uint8_t *blob, size_t *size) {
  uint8_t before[TC_LONGEST_BLOB];
  uint8_t text[TC_LONGEST_BLOB];
  struct tc_pattern pattern;
  if (!tc_read_pattern(blob, *size, &pattern))
    return false;
  tc_read_pattern(memcpy(before, blob, *size), *size, &pattern);
  struct tc_run *run = &pattern.runs[tc_below(pattern.run_count)];
  if (run->count > 1 && tc_one_in(2)) {
    run->count += tc_one_in(2) ? 1 : -1;
  } else {
    run->bytes = memcpy(text, run->bytes, run->size);
    run->size = tc_change_text(text, run->size, tc_min(run->size + LONGEST_PIECE, sizeof text));
  }
  *size = tc_write_pattern(&pattern, blob);
  return true;
}

void tc_keep_within_means(struct tc_sequence *input) {
  const size_t bytes = tc_repeated_bytes(input->bytes, input->size);
  if (bytes > 0 && !tc_can_afford(bytes))
    flatten_patterns(input);
}
