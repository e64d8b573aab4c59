#include "model/evidence.h"

#include <math.h>
#include <stdarg.h>

static const Field tally_fields[] = {
    {"name", TEXT_AT(Tally, name), .presence = REQUIRED},
    {"runs", NUMBER_AT(Tally, counts.runs), .presence = DEFAULTED},
    {"fixed", NUMBER_AT(Tally, counts.fixed), .presence = DEFAULTED},
    {"preexisting", NUMBER_AT(Tally, counts.preexisting), .presence = DEFAULTED},
    {"dropped", NUMBER_AT(Tally, counts.dropped), .presence = DEFAULTED},
    {"inconclusive", NUMBER_AT(Tally, counts.inconclusive), .presence = DEFAULTED},
    {"reason", TEXT_AT(Tally, reason), .presence = NULLABLE},
    {"is_masked", FLAG_AT(Tally, is_masked), .presence = DEFAULTED},
};
const ItemType tally_type = ITEM_TYPE(Tally, tally_fields, NULL);

static const Field loss_fields[] = {
    {"target", TEXT_AT(Loss, target), .presence = REQUIRED},
    {"calls", NUMBER_AT(Loss, calls), .presence = REQUIRED},
    {"probes", NUMBERS_AT(Loss, probes), .presence = REQUIRED},
};
static const ItemType loss_type = ITEM_TYPE(Loss, loss_fields, NULL);

static const Field progress_fields[] = {
    {"runs", NUMBER_AT(Progress, inputs), .presence = REQUIRED},
    {"probes", NUMBERS_AT(Progress, probes), .presence = REQUIRED},
    {"compared", NUMBERS_AT(Progress, compared), .presence = DEFAULTED},
    {"undertried", NUMBERS_AT(Progress, undertried), .presence = DEFAULTED},
    {"losses", ITEMS_AT(Progress, losses, loss_type), .presence = DEFAULTED},
    {"targets", ITEMS_AT(Progress, tallies, tally_type), .presence = REQUIRED},
};
const ItemType progress_type = ITEM_TYPE(Progress, progress_fields, NULL);

Evidence *evidence_new(void) {
  Evidence *evidence = g_new(Evidence, 1);
  *evidence = (Evidence){.probes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .compared = g_hash_table_new(NULL, NULL),
                         .undertried = g_hash_table_new(NULL, NULL),
                         .losses = items_new(),
                         .tallies = items_new(),
                         .findings = items_new(),
                         .accepted = items_new(),
                         .fixes = items_new(),
                         .proposals = items_new(),
                         .notes = items_new(),
                         .doubts = items_new(),
                         .misfits = items_new()};
  return evidence;
}

void evidence_free(Evidence *evidence) {
  g_hash_table_unref(evidence->probes);
  g_hash_table_unref(evidence->compared);
  g_hash_table_unref(evidence->undertried);
  g_ptr_array_unref(evidence->losses);
  g_ptr_array_unref(evidence->tallies);
  g_ptr_array_unref(evidence->findings);
  g_ptr_array_unref(evidence->accepted);
  g_ptr_array_unref(evidence->fixes);
  g_ptr_array_unref(evidence->proposals);
  g_ptr_array_unref(evidence->notes);
  g_ptr_array_unref(evidence->doubts);
  g_ptr_array_unref(evidence->misfits);
  g_free(evidence->shortfall);
  g_free(evidence);
}

Tally *tallies_add(GPtrArray *tallies, const Tally *more) {
  Tally *sum = ITEMS_FIND(Tally, tallies, name, more->name);
  if (!sum)
    return items_add_copy(tallies, more);
  counts_add(&sum->counts, &more->counts);
  if (!text_is_given(sum->reason)) {
    text_set(&sum->reason, more->reason);
    sum->is_masked = more->is_masked;
  }
  return sum;
}

void evidence_add_progress(Evidence *evidence, const Progress *progress) {
  if (!progress)
    return;
  evidence->inputs += progress->inputs;
  FOR_EACH (const Tally *, tally, progress->tallies)
    tallies_add(evidence->tallies, tally);
  items_extend(evidence->losses, progress->losses);
  evidence_add_probes(evidence, progress);
}

static void note_time(Evidence *evidence, size_t index) {
  if (!evidence_has_probe(evidence, index))
    g_hash_table_insert(evidence->probes, GSIZE_TO_POINTER(index),
                        g_memdup2(&evidence->seconds, sizeof evidence->seconds));
}

void evidence_add_probe(Evidence *evidence, size_t index) {
  note_time(evidence, index);
  g_hash_table_add(evidence->compared, GSIZE_TO_POINTER(index));
}

void evidence_add_probes(Evidence *evidence, const Progress *progress) {
  for (guint i = 0; progress && i < progress->probes->len; i++)
    note_time(evidence, (size_t)g_array_index(progress->probes, long long, i));
  for (guint i = 0; progress && i < progress->undertried->len; i++)
    g_hash_table_add(evidence->undertried,
                     GSIZE_TO_POINTER(g_array_index(progress->undertried, long long, i)));
  for (guint i = 0; progress && i < progress->compared->len; i++)
    evidence_add_probe(evidence, (size_t)g_array_index(progress->compared, long long, i));
}

double evidence_time_of_probe(const Evidence *evidence, size_t index) {
  const double *time = g_hash_table_lookup(evidence->probes, GSIZE_TO_POINTER(index));
  return time ? *time : (double)INFINITY;
}

void evidence_fall_short(Evidence *evidence, const char *format, ...) {
  if (evidence->shortfall)
    return;
  va_list arguments;
  va_start(arguments, format);
  evidence->shortfall = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

bool evidence_has_compared(const Evidence *evidence, size_t index) {
  return g_hash_table_contains(evidence->compared, GSIZE_TO_POINTER(index));
}

bool evidence_has_probe(const Evidence *evidence, size_t index) {
  return g_hash_table_contains(evidence->probes, GSIZE_TO_POINTER(index));
}
