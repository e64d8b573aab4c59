#include "model/verdict.h"

const char *const verdict_words[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = "inconclusive",
    [VERDICT_PLAUSIBLE] = "plausible",
    [VERDICT_DIVERGED] = "diverged",
};

static bool is_aside(const void *row) {
  return ((const Row *)row)->is_aside;
}

static const Field row_fields[] = {
    {"name", TEXT_AT(Row, name), .presence = REQUIRED},
    {"verdict", WORD_AT(Row, verdict, verdict_words), .presence = DEFAULTED},
    {"runs", NUMBER_AT(Row, counts.runs), .presence = DEFAULTED},
    {"fixed", NUMBER_AT(Row, counts.fixed), .presence = DEFAULTED},
    {"preexisting", NUMBER_AT(Row, counts.preexisting), .presence = DEFAULTED},
    {"dropped", NUMBER_AT(Row, counts.dropped), .presence = DEFAULTED},
    {"inconclusive", NUMBER_AT(Row, counts.inconclusive), .presence = DEFAULTED},
    {"reason", TEXT_AT(Row, reason), .presence = NULLABLE},
    {"reaches", TEXTS_AT(Row, reaches), .presence = OPTIONAL},
    {"line", NUMBER_AT(Row, line), .presence = OPTIONAL},
    {"file", TEXT_AT(Row, file), .presence = OPTIONAL},
    {"is_helper", ANSWER_AT(Row, helper), .presence = OPTIONAL},
    {"findings", TEXTS_AT(Row, findings), .presence = OPTIONAL},
    {"unmet", TEXTS_AT(Row, unmet), .presence = OPTIONAL},
    {"cause", WORD_AT(Row, cause, cause_words), .presence = OPTIONAL},
    {"is_aside", FLAG_AT(Row, is_aside), .presence = DEFAULTED, .is_written = is_aside},
};
const ItemType row_type = ITEM_TYPE(Row, row_fields, NULL);

/* Clamped, since counts read from a report or a database may be large enough to overflow. */
static void add(long long *sum, long long more) {
  const long long largest = 1LL << 53;
  *sum = CLAMP(*sum + more, -largest, largest);
}

void counts_add(Counts *sum, const Counts *more) {
  add(&sum->runs, more->runs);
  add(&sum->fixed, more->fixed);
  add(&sum->preexisting, more->preexisting);
  add(&sum->dropped, more->dropped);
  add(&sum->inconclusive, more->inconclusive);
}

Row *rows_add_gap(GPtrArray *rows, const Gap *gap) {
  Row *row = items_add_new(rows, &row_type);
  row->cause = gap->cause;
  text_set(&row->name, gap->name);
  text_set(&row->reason, gap->reason);
  return row;
}

Row *rows_find(const GPtrArray *rows, const char *name) {
  return ITEMS_FIND(Row, rows, name, name);
}

const Row *rows_find_verdict(const GPtrArray *rows, Verdict verdict) {
  FOR_EACH (const Row *, row, rows)
    if (row->verdict == verdict)
      return row;
  return NULL;
}

void row_clear(Row *row) {
  row->verdict = VERDICT_PLAUSIBLE;
  row->cause = CAUSE_NONE;
  row->is_aside = false;
  text_set(&row->reason, NULL);
  texts_set(&row->unmet, NULL);
}

bool row_is_gap(const Row *row) {
  return row->verdict == VERDICT_INCONCLUSIVE && !row->is_aside;
}

Verdict rows_verdict(const GPtrArray *rows) {
  if (rows_find_verdict(rows, VERDICT_DIVERGED))
    return VERDICT_DIVERGED;
  FOR_EACH (const Row *, row, rows)
    if (row_is_gap(row))
      return VERDICT_INCONCLUSIVE;
  return VERDICT_PLAUSIBLE;
}
