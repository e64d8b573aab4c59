/* Changes a text piece by piece, so that most of it stays valid: with parts of the project's seeds
 * and of the text itself, with keywords, and with numerals. */
#include "pieces.h"
#include "search.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_PART = 4096, LONGEST_NUMERAL = 32, LONGEST_DONOR = 1 << 16 };

struct draft {
  uint8_t *bytes;
  size_t size;
  size_t most;
};

static struct tc_input view(const struct draft *draft) {
  return (struct tc_input){draft->bytes, draft->size};
}

/* The part may lie in the draft. As much of it goes in as fits. */
static void replace(struct draft *draft, struct tc_piece piece, struct tc_input part) {
  uint8_t copy[LONGEST_PART];
  const size_t kept = draft->size - (piece.end - piece.start);
  const size_t size = tc_min(tc_min(part.size, sizeof copy), draft->most - kept);
  tc_copy(copy, part.bytes, size);
  memmove(draft->bytes + piece.start + size, draft->bytes + piece.end, draft->size - piece.end);
  memcpy(draft->bytes + piece.start, copy, size);
  draft->size = kept + size;
}

static void insert(struct draft *draft, size_t at, struct tc_input part) {
  replace(draft, (struct tc_piece){at, at}, part);
}

/* A place to write to: a gap to insert at, or a token to replace. */
static struct tc_piece some_place(const struct draft *draft) {
  const size_t gap = tc_some_gap(view(draft));
  return tc_one_in(3) ? tc_some_token(view(draft)) : (struct tc_piece){gap, gap};
}

const struct tc_seed *tc_related_seed(struct tc_input text, size_t most) {
  enum { SHORTEST_WORD = 4, WORD_TRIES = 4, SEED_TRIES = 24, LONGEST_SEARCHED = 1024 };
  struct tc_input word = {0};
  for (int tries = 0; tries < WORD_TRIES && word.size < SHORTEST_WORD; tries++)
    word = tc_bytes_of_piece(text, tc_some_token(text));
  for (int tries = 0; tries < SEED_TRIES && word.size >= SHORTEST_WORD; tries++) {
    const struct tc_seed *seed = tc_some_seed(TC_INPUT_SEEDS, most);
    if (!seed ||
        (seed->size <= LONGEST_SEARCHED && memmem(seed->bytes, seed->size, word.bytes, word.size)))
      return seed;
  }
  return NULL;
}

static const struct tc_seed *some_seed(const struct draft *draft, size_t most) {
  const struct tc_seed *seed = tc_one_in(2) ? tc_related_seed(view(draft), most) : NULL;
  return seed ? seed : tc_some_seed(TC_INPUT_SEEDS, most);
}

/* Favours (), [] and {}. Quotes and angle brackets are usually more common, but seldom nest. */
static struct tc_piece some_group(const struct draft *draft) {
  static const char brackets[] = "([{";
  struct tc_piece group = {0};
  for (size_t i = tc_one_in(3) ? 0 : sizeof brackets - 1, shift = tc_below(3); i > 0 && !group.end;
       i--)
    group = tc_some_group(view(draft), brackets[(i + shift) % 3]);
  return group.end ? group : tc_some_group(view(draft), 0);
}

static struct tc_input some_donor(const struct draft *draft) {
  const struct tc_seed *seed = tc_one_in(4) ? NULL : some_seed(draft, LONGEST_DONOR);
  return seed ? (struct tc_input){seed->bytes, seed->size} : view(draft);
}

/* A piece of a seed or of the draft. A final newline may be dropped, as the input may not want
 * it. */
static struct tc_input some_part(const struct draft *draft) {
  struct tc_input part = some_donor(draft);
  if (part.size > draft->most - draft->size || !tc_one_in(3))
    part = tc_bytes_of_piece(part, tc_some_piece(part));
  part.size -= part.size > 1 && part.bytes[part.size - 1] == '\n' && tc_one_in(2);
  return part;
}

static void start_from_seed(struct draft *draft) {
  const struct tc_seed *seed = some_seed(draft, draft->most);
  if (seed)
    memcpy(draft->bytes, seed->bytes, draft->size = seed->size);
}

static void insert_part(struct draft *draft) {
  insert(draft, tc_some_gap(view(draft)), some_part(draft));
}

static void replace_piece(struct draft *draft) {
  replace(draft, tc_some_piece(view(draft)), some_part(draft));
}

static void replace_group(struct draft *draft) {
  const struct tc_piece own = some_group(draft);
  const struct tc_input donor = some_donor(draft);
  const struct tc_piece other = own.end ? tc_some_group(donor, draft->bytes[own.start]) : own;
  if (other.end)
    replace(draft, own, tc_bytes_of_piece(donor, other));
}

static void drop_piece(struct draft *draft) {
  replace(draft, tc_some_piece(view(draft)), (struct tc_input){draft->bytes, 0});
}

static void keep_piece(struct draft *draft) {
  replace(draft, (struct tc_piece){0, draft->size},
          tc_bytes_of_piece(view(draft), tc_some_piece(view(draft))));
}

/* Replaces a token inside a group with a copy of the group: `[1]` becomes `[[1]]`. */
static void nest_group(struct draft *draft) {
  const struct tc_piece group = some_group(draft);
  if (!group.end)
    return;
  const struct tc_piece inside = {group.start + 1, group.end - 1};
  const struct tc_piece token = tc_some_token(tc_bytes_of_piece(view(draft), inside));
  replace(draft, (struct tc_piece){inside.start + token.start, inside.start + token.end},
          tc_bytes_of_piece(view(draft), group));
}

/* The two ends of another text go around a piece of this one, as markup goes around a word. */
static void wrap_piece(struct draft *draft) {
  const struct tc_piece own = tc_some_piece(view(draft));
  const struct tc_input other = some_part(draft);
  const struct tc_piece hole = tc_some_token(other);
  insert(draft, own.end, tc_bytes_of_piece(other, (struct tc_piece){hole.end, other.size}));
  insert(draft, own.start, tc_bytes_of_piece(other, (struct tc_piece){0, hole.start}));
}

/* Long runs reach the limits of buffers and of nesting. */
static void repeat_piece(struct draft *draft) {
  const size_t at = tc_below(draft->size);
  const struct tc_piece piece = tc_one_in(2) ? tc_some_piece(view(draft))
                                             : (struct tc_piece){at, tc_min(at + 1, draft->size)};
  const size_t length = piece.end - piece.start;
  const size_t wanted = tc_one_in(2) ? 1 + tc_below(2) : tc_some_count(TC_LONGEST_BLOB);
  const size_t added = length * tc_min(wanted, (draft->most - draft->size) / tc_max(length, 1));
  memmove(draft->bytes + piece.end + added, draft->bytes + piece.end, draft->size - piece.end);
  for (size_t i = piece.end; i < piece.end + added; i++)
    draft->bytes[i] = draft->bytes[i - length];
  draft->size += added;
}

/* A word or a group becomes a list of two, mostly inside some brackets. */
static void list_twice(struct draft *draft) {
  static const uint8_t separators[] = ",,,|; ";
  const struct tc_piece group = some_group(draft);
  const struct tc_piece inside = group.end && !tc_one_in(4)
                                     ? (struct tc_piece){group.start + 1, group.end - 1}
                                     : (struct tc_piece){0, draft->size};
  const struct tc_input text = tc_bytes_of_piece(view(draft), inside);
  struct tc_piece item = tc_one_in(2) ? tc_some_group(text, 0) : (struct tc_piece){0};
  item = item.end ? item : tc_some_token(text);
  item = (struct tc_piece){inside.start + item.start, inside.start + item.end};
  insert(draft, item.end, tc_bytes_of_piece(view(draft), item));
  insert(draft, item.end, (struct tc_input){&separators[tc_below(sizeof separators - 1)], 1});
}

/* Inserts a run of opening brackets, just longer than a limit that the changed code may have on
 * depth. */
static void open_deeply(struct draft *draft) {
  enum { SHALLOW = 16, TRIES = 8 };
  static const uint8_t openers[] = "[[{(";
  uint8_t run[LONGEST_PART];
  uint64_t depth = 0;
  for (int i = 0; i < TRIES && (depth < SHALLOW || depth > sizeof run); i++)
    depth = (tc_one_in(2) ? tc_some_limit() : tc_some_constant()) + 1 + tc_below(2);
  if (depth > sizeof run || !tc_can_afford(depth))
    return;
  tc_note_large_number(depth); /* charged as bulk, since the work may be quadratic in the depth */
  memset(run, openers[tc_below(sizeof openers - 1)], depth);
  insert(draft, tc_one_in(2) ? 0 : tc_some_gap(view(draft)), (struct tc_input){run, depth});
}

static void put_keyword(struct draft *draft) {
  static const uint8_t separators[] = "    \n:=,(;";
  const struct tc_seed *word = tc_some_seed(TC_WORD_SEED, draft->most);
  const struct tc_piece place = some_place(draft);
  if (!word)
    return;
  replace(draft, place,
          (struct tc_input){&separators[tc_below(sizeof separators - 1)], tc_one_in(2)});
  insert(draft, place.start, (struct tc_input){word->bytes, word->size});
}

/* Replaces a keyword in the text with another, which is likely to be valid in the same place. */
static void swap_keyword(struct draft *draft) {
  enum { TRIES = 8 };
  const struct tc_seed *word = tc_some_seed(TC_WORD_SEED, draft->most);
  struct tc_piece place = tc_some_token(view(draft));
  for (int tries = 0; word && tries < TRIES; tries++) {
    const struct tc_seed *other = tc_some_seed(TC_WORD_SEED, draft->most);
    const uint8_t *found =
        other != word ? memmem(draft->bytes, draft->size, other->bytes, other->size) : NULL;
    if (found)
      place = (struct tc_piece){found - draft->bytes, found - draft->bytes + other->size};
  }
  if (word)
    replace(draft, place, (struct tc_input){word->bytes, word->size});
}

static size_t letters_in_common(struct tc_input text, size_t at, const struct tc_seed *word) {
  size_t count = 0;
  while (count < word->size && at + count < text.size &&
         (text.bytes[at + count] | ' ') == (word->bytes[count] | ' '))
    count++;
  return count;
}

/* Completes a word that starts like a keyword: `tr` becomes `true`. Coverage of a parser that reads
 * byte by byte finds the first letters, and this saves finding the rest. */
static void complete_keyword(struct draft *draft) {
  enum { TRIES = 12 };
  const struct tc_piece token =
      tc_one_in(2) ? tc_last_word(view(draft)) : tc_some_token(view(draft));
  const struct tc_seed *best = NULL;
  size_t most = 0;
  for (int tries = 0; tries < TRIES; tries++) {
    const struct tc_seed *word = tc_some_seed(TC_WORD_SEED, draft->most);
    const size_t common = word ? letters_in_common(view(draft), token.start, word) : 0;
    if (common > most && common < word->size) {
      best = word;
      most = common;
    }
  }
  if (!best)
    return;
  replace(draft, (struct tc_piece){token.start + most, tc_max(token.end, token.start + most)},
          (struct tc_input){best->bytes + most, best->size - most});
}

static int spell_numeral(char numeral[static LONGEST_NUMERAL]) {
  const uint64_t near_constant =
      (tc_one_in(2) ? tc_some_limit() : tc_some_constant()) + (tc_one_in(2) ? 0 : tc_below(3) - 1);
  const uint64_t number = tc_one_in(2) ? near_constant : tc_some_integer(0, tc_one_in(2) ? 32 : 64);
  if (tc_one_in(6))
    return snprintf(numeral, LONGEST_NUMERAL, "%.*g", (int)tc_below(18), tc_some_real(1));
  if (tc_one_in(4))
    return snprintf(numeral, LONGEST_NUMERAL, tc_one_in(2) ? "%lx" : "%lu", number);
  return snprintf(numeral, LONGEST_NUMERAL, "%ld", (long)number);
}

static void put_numeral(struct draft *draft) {
  char numeral[LONGEST_NUMERAL];
  const size_t size = (size_t)spell_numeral(numeral);
  const struct tc_piece present = tc_some_numeral(view(draft));
  replace(draft, present.end && !tc_one_in(4) ? present : some_place(draft),
          (struct tc_input){(const uint8_t *)numeral, size});
}

/* Tests are mostly plain ASCII, and code often goes wrong on the rest. */
static void put_odd_character(struct draft *draft) {
  static const char *const characters[] = {
      "\x80", "\xff", "\x7f",     "\t",           "\r",
      "\r\n", "\x01", "\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80"};
  const char *character = characters[tc_below(sizeof characters / sizeof *characters)];
  insert(draft, tc_below(draft->size + 1),
         (struct tc_input){(const uint8_t *)character, strlen(character)});
}

static uint8_t some_mark(void) {
  static const char marks[] = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \n";
  return marks[tc_below(sizeof marks - 1)];
}

/* A parser's rare states are often reached by a few punctuation marks in an odd order, such as
 * `[?]`. */
static void put_marks(struct draft *draft) {
  enum { MOST_MARKS = 2 };
  static const char *const pairs[] = {"[]", "[]", "{}", "()", "<>", "\"\""};
  const char *pair = tc_one_in(2) ? pairs[tc_below(sizeof pairs / sizeof *pairs)] : NULL;
  uint8_t marks[MOST_MARKS + 2];
  size_t size = 0;
  if (pair)
    marks[size++] = pair[0];
  for (size_t count = tc_one_in(3) ? MOST_MARKS : 1; count > 0; count--)
    marks[size++] = some_mark();
  if (pair)
    marks[size++] = pair[1];
  replace(draft, tc_one_in(3) ? (struct tc_piece){0, draft->size} : some_place(draft),
          (struct tc_input){marks, size});
}

/* Cuts off the end of a group's contents: `[1,2]` may become `[1,]`. */
static void close_group_early(struct draft *draft) {
  const struct tc_piece group = some_group(draft);
  if (group.end < group.start + 3)
    return;
  const size_t cut = group.start + 1 + tc_below(group.end - group.start - 2);
  replace(draft, (struct tc_piece){cut, group.end - 1}, (struct tc_input){draft->bytes, 0});
}

size_t tc_change_text(uint8_t *bytes, size_t size, size_t most) {
  static void (*const changes[])(struct draft *) = {
      start_from_seed,  insert_part,   insert_part,       insert_part,      replace_piece,
      replace_piece,    replace_group, drop_piece,        drop_piece,       keep_piece,
      nest_group,       wrap_piece,    repeat_piece,      repeat_piece,     put_keyword,
      put_keyword,      put_keyword,   put_numeral,       put_numeral,      put_odd_character,
      swap_keyword,     swap_keyword,  replace_group,     nest_group,       open_deeply,
      put_marks,        put_marks,     close_group_early, complete_keyword, complete_keyword,
      complete_keyword, list_twice,    list_twice};
  struct draft draft = {bytes, size, most};
  changes[tc_below(sizeof changes / sizeof *changes)](&draft);
  return draft.size;
}

size_t tc_regroup_text(uint8_t *bytes, size_t size, size_t most) {
  static void (*const changes[])(struct draft *) = {nest_group, list_twice, list_twice};
  struct draft draft = {bytes, size, most};
  if (!some_group(&draft).end)
    return 0;
  for (size_t left = 1 + tc_below(2); left > 0; left--)
    changes[tc_below(sizeof changes / sizeof *changes)](&draft);
  return draft.size;
}

size_t tc_write_marks(uint8_t *bytes, size_t most) {
  enum { ONE_DEEP_IN = 6 };
  struct draft draft = {bytes, 0, most};
  (tc_one_in(ONE_DEEP_IN) ? open_deeply : put_marks)(&draft);
  if (tc_one_in(4))
    put_marks(&draft);
  return draft.size;
}
