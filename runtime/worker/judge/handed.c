/* Records what each side passes to callbacks during one call, and compares it. A *visit* is one
 * call of a callback. It is kept as a hash, and also as text while a finding is being described. */
#include "compare/describe.h"
#include "compare/pairs.h"
#include "compare/values.h"
#include "handed_values.h"
#include "support/excerpt.h"

#include <string.h>

enum {
  MOST_VISITS = 1 << 16,
  MOST_WRITERS = 8,
  SHOWN_BYTES = 32,
  MOST_KEPT_TEXT = 1 << 25 /* of all visits; later ones are cut short */
};

struct visit {
  uint64_t hash; /* must be first: tc_sort_by_address sorts by the first word */
  const char *name;
  const char *text;
  uint32_t site;
};

struct written {
  const char *name;
  size_t chunks;
  struct tc_vector bytes;
};

struct record {
  struct tc_vector visits;
  struct tc_vector disposals;
  struct tc_vector questions; /* visits whose order does not count */
  struct tc_table asked;      /* the hashes of calls that gave an answer */
  uint64_t history;           /* a hash of all those calls in their order */
  bool has_repeated;
  size_t writer_count;
  struct written writers[MOST_WRITERS];
};

static struct record records[TC_SIDES];
static struct tc_arena texts;

void tc_forget_handed(void) {
  for (struct record *record = records; record < records + TC_SIDES; record++) {
    record->visits.count = record->disposals.count = record->questions.count = 0;
    record->writer_count = record->history = record->has_repeated = 0;
    tc_table_clear(&record->asked);
  }
  if (texts.total)
    tc_arena_reset(&texts);
}

static void note_visit(struct tc_judge *judge, struct tc_vector *visits, const char *name,
                       const struct tc_type *signature, const uint8_t *frame) {
  if (visits->count == MOST_VISITS)
    tc_pass_memory_limit(judge->sides->thread);
  static char buffer[4 * TC_LONGEST_HANDED];
  struct tc_text room =
      tc_text_in(buffer, texts.total < MOST_KEPT_TEXT ? sizeof buffer : TC_VALUE_TEXT);
  struct tc_text *text = judge->sides->trial->sought ? &room : NULL;
  const uint64_t hash = tc_describe_callback(judge, text, name, signature, frame);
  char *kept = text ? tc_arena_take(&texts, text->length + 1) : NULL;
  *(struct visit *)tc_push(visits, sizeof(struct visit)) =
      (struct visit){hash, name, kept ? strcpy(kept, buffer) : "", tc_site()};
}

static struct written *writer_named(struct record *record, const char *name) {
  for (size_t i = 0; i < record->writer_count; i++)
    if (tc_is_same_name(record->writers[i].name, name) || i + 1 == MOST_WRITERS)
      return &record->writers[i];
  struct written *writer = &record->writers[record->writer_count++];
  writer->name = name;
  writer->chunks = writer->bytes.count = 0;
  return writer;
}

/* A writer with an offset is compared by what ends up where, in any order of writes. Bytes are kept
 * as int16_t, so that TC_NONE can mark a position that was never written. */
static void note_write(struct tc_sides *sides, struct written *writer,
                       const struct tc_type *signature, const uint8_t *frame) {
  const struct tc_member *buffer = tc_member_with_role(signature, TC_BUFFER);
  const struct tc_member *offset = tc_member_with_role(signature, TC_OFFSET);
  bool is_letter = tc_type_of(buffer)->kind != TC_POINTER;
  const uint8_t *bytes =
      is_letter ? frame + buffer->position / 8 : (const uint8_t *)tc_word_of(frame, buffer);
  size_t size = is_letter        ? 1
                : buffer->length ? tc_size_of_buffer(signature, frame)
                                 : tc_readable_length(sides, bytes, SIZE_MAX, true);
  size_t start = offset ? tc_word_of(frame, offset) % TC_LONGEST_HANDED : writer->bytes.count;
  tc_will_read(bytes, size);
  if (start + size > sides->apart.memory_limit)
    tc_pass_memory_limit(sides->thread);
  writer->chunks++;
  while (writer->bytes.count < start + size)
    *(int16_t *)tc_push(&writer->bytes, sizeof(int16_t)) = TC_NONE;
  for (size_t i = 0; i < size; i++)
    ((int16_t *)writer->bytes.items)[start + i] = bytes[i];
}

/* A *question* is a callback that returns a value about its arguments, such as `is_valid(key)`. One
 * that gets only a context, such as `next(ctx)`, yields a series, so each of its calls counts. */
static bool is_question(const struct tc_type *signature) {
  bool has_subject = signature->member_count > 1;
  for (uint32_t i = 0; i < signature->member_count; i++) {
    const struct tc_type *type = tc_type_of(&tc_members_of(signature)[i]);
    has_subject |= type && (type->kind != TC_POINTER || tc_is_char(tc_target_of(type)) ||
                            (type->flags & TC_TARGET_IS_CONST && tc_target_of(type)));
  }
  return has_subject && tc_target_of(signature);
}

/* A repeat of an earlier question is not recorded, so a side may cache answers. */
static void note_question(struct tc_judge *judge, struct record *record, const char *name,
                          const struct tc_type *signature, const uint8_t *frame) {
  struct tc_vector *visits =
      __twincall_plan.flags & TC_WEIGHS_ANSWERS ? &record->questions : &record->visits;
  note_visit(judge, visits, name, signature, frame);
  uint64_t hash = ((struct visit *)visits->items)[visits->count - 1].hash | 1;
  record->history = tc_mix(record->history, hash);
  if (tc_table_get(&record->asked, hash)) {
    visits->count--;
    record->has_repeated = true;
  }
  tc_put(&record->asked, hash, 1);
}

/* Whether the sides may have got different answers to one question. A generated callback may change
 * its answer after some calls, which a real one would not do, so the difference would be ours. */
bool tc_was_asked_unfairly(const struct tc_judge *judge) {
  const bool is_reordered = records[TC_OLD].history != records[TC_NEW].history;
  const bool has_repeated = records[TC_OLD].has_repeated || records[TC_NEW].has_repeated;
  if (__twincall_plan.flags & TC_WEIGHS_ANSWERS ? !is_reordered && !has_repeated
                                                : !is_reordered || !has_repeated)
    return false;
  for (int i = 0; !judge->sides->harness && tc_callback_at(i); i++)
    if (tc_callback_at(i)->first_answers)
      return true;
  return false;
}

void tc_note_handed(void *context, const char *name, enum tc_callback_style style,
                    const struct tc_type *signature, const uint8_t *frame) {
  struct tc_judge *judge = context;
  struct record *record = &records[judge->sides->thread->side];
  judge->has_been_called_back = true;
  if (style == TC_WRITES)
    note_write(judge->sides, writer_named(record, name), signature, frame);
  else if (style == TC_VISITS && is_question(signature))
    note_question(judge, record, name, signature, frame);
  else if (style == TC_VISITS)
    note_visit(judge, &record->visits, name, signature, frame);
  else if (style == TC_DISPOSES && tc_word_of(frame, tc_member_with_role(signature, TC_BUFFER)))
    note_visit(judge, &record->disposals, name, signature, frame);
}

static uint64_t identity_of(const char *name) {
  char buffer[TC_VALUE_TEXT];
  struct tc_text path = tc_text_in(buffer, sizeof buffer);
  tc_print(&path, "callback %s", name);
  return tc_mix_text(0, buffer);
}

static enum tc_interest ask(struct tc_judge *judge, const char *name, uint64_t position,
                            uint64_t old_value, uint32_t way) {
  const uint64_t identity = identity_of(name);
  return tc_walk_ask(&judge->walk, (struct tc_spot){.kind = TC_KIND_OUTPUT,
                                                    .identity = identity,
                                                    .position = tc_mix(identity, position),
                                                    .old_value = old_value,
                                                    .has_value = true,
                                                    .way = way});
}

static void note(struct tc_judge *judge, const char *name, struct tc_difference difference) {
  struct tc_text path = tc_walk_text(&judge->walk, TC_VALUE_TEXT);
  tc_print(&path, "callback %s", name);
  difference.kind = TC_KIND_OUTPUT;
  difference.identity = identity_of(name);
  difference.path = path.bytes;
  difference.place = TC_PLACE_CALLBACK;
  tc_walk_add(&judge->walk, difference);
}

/* Leaves out the parts of a long call that are far from its start and from `marked`. Returns the
 * column at which that character ends up. */
static size_t print_shortened(struct tc_text *text, const char *call, size_t marked) {
  enum { AROUND = SHOWN_BYTES, WHOLE = 3 * SHOWN_BYTES };
  size_t start = marked > WHOLE ? marked - AROUND : 0;
  size_t length = strlen(call);
  size_t end = length - marked > WHOLE ? marked + AROUND : length;
  if (start)
    tc_print(text, "%.*s[...]", AROUND, call);
  size_t column = text->length + marked - start;
  tc_print(text, "%.*s%s", (int)(end - start), call + start, end < length ? "[...]" : "");
  return column;
}

static void note_visits(struct tc_judge *judge, const struct visit *const visit[TC_SIDES]) {
  struct tc_difference difference = {.site[TC_NEW] = visit[TC_NEW] ? visit[TC_NEW]->site : 0};
  const char *call[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    call[side] = visit[side] ? visit[side]->text : "no further call";
  size_t same = 0;
  while (call[TC_OLD][same] && call[TC_OLD][same] == call[TC_NEW][same])
    same++;
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_walk_text(&judge->walk, TC_VALUE_TEXT);
    size_t column = print_shortened(&text, call[side], same);
    difference.fact[side].mark = visit[!side] && visit[side] ? column : 0;
    difference.value[side] = text.bytes;
  }
  note(judge, visit[visit[TC_OLD] ? TC_OLD : TC_NEW]->name, difference);
}

static const struct visit *visit_at(const struct tc_vector *visits, size_t index) {
  return index < visits->count ? (const struct visit *)visits->items + index : NULL;
}

/* Past the end of the shorter list it is the number of calls that differs. */
static void compare_visits(struct tc_judge *judge, const struct tc_vector *olds,
                           const struct tc_vector *news) {
  const uint64_t list = (const char *)olds - (const char *)records;
  for (size_t i = 0; i <= tc_min(olds->count, news->count); i++) {
    const struct visit *old = visit_at(olds, i);
    const struct visit *new = visit_at(news, i);
    if (old && new ? old->hash == new->hash : old == new)
      continue;
    enum tc_interest interest =
        ask(judge, (old ? old : new)->name, tc_mix(list, old && new ? i : SIZE_MAX),
            old && new ? old->hash : olds->count, tc_way_of_presence(old, new));
    if (interest == TC_WANTED)
      note_visits(judge, (const struct visit *[]){old, new});
    if (interest != TC_EXCUSED)
      return;
  }
}

static void compare_in_any_order(struct tc_judge *judge, struct tc_vector *olds,
                                 struct tc_vector *news) {
  tc_sort_by_address(olds->items, olds->count, sizeof(struct visit));
  tc_sort_by_address(news->items, news->count, sizeof(struct visit));
  compare_visits(judge, olds, news);
}

static int byte_at(const struct written *writer, size_t index) {
  return index < writer->bytes.count ? ((const int16_t *)writer->bytes.items)[index] : TC_NONE;
}

/* Returns the column of the byte at `at`. */
static size_t print_written(struct tc_text *text, const struct written *writer, size_t at) {
  uint8_t bytes[SHOWN_BYTES];
  size_t start = at;
  while (start > 0 && at - start < SHOWN_BYTES / 2 && byte_at(writer, start - 1) != TC_NONE)
    start--;
  size_t size = 0;
  for (; size < SHOWN_BYTES && byte_at(writer, start + size) != TC_NONE; size++)
    bytes[size] = (uint8_t)byte_at(writer, start + size);
  if (start > 0)
    tc_print(text, "from byte %zu: ", start);
  return tc_print_excerpt(
      text, (struct tc_excerpt){bytes, size, at - start,
                                .is_cut_after = byte_at(writer, start + size) != TC_NONE});
}

static void compare_written(struct tc_judge *judge, const char *name) {
  const struct written *old = writer_named(&records[TC_OLD], name);
  const struct written *new = writer_named(&records[TC_NEW], name);
  for (size_t at = 0; at < tc_max(old->bytes.count, new->bytes.count); at++) {
    const int byte[TC_SIDES] = {byte_at(old, at), byte_at(new, at)};
    if (byte[TC_OLD] == byte[TC_NEW])
      continue;
    enum tc_interest interest =
        ask(judge, name, at, byte[TC_OLD],
            tc_way_of_presence(byte[TC_OLD] != TC_NONE, byte[TC_NEW] != TC_NONE));
    if (interest == TC_EXCUSED)
      continue;
    if (interest == TC_UNWANTED)
      return;
    /* The generated writer had to guess which result means success. If it guessed wrong, both sides
     * stopped after one chunk, and only their chunk sizes may differ. */
    judge->hinges_on_answer =
        judge->caller->has_guessed_answer && old->chunks == 1 && new->chunks == 1;
    struct tc_text was = tc_walk_text(&judge->walk, TC_VALUE_TEXT);
    struct tc_text is = tc_walk_text(&judge->walk, TC_VALUE_TEXT);
    note(judge, name,
         (struct tc_difference){.value = {was.bytes, is.bytes},
                                .fact = {{.mark = print_written(&was, old, at)},
                                         {.mark = print_written(&is, new, at)}}});
    return;
  }
}

void tc_compare_handed(struct tc_judge *judge) {
  compare_visits(judge, &records[TC_OLD].visits, &records[TC_NEW].visits);
  compare_in_any_order(judge, &records[TC_OLD].questions, &records[TC_NEW].questions);
  for (int side = 0; side < TC_SIDES; side++)
    for (size_t i = 0; i < records[side].writer_count; i++)
      compare_written(judge, records[side].writers[i].name);
  compare_in_any_order(judge, &records[TC_OLD].disposals, &records[TC_NEW].disposals);
}
