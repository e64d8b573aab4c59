#include "probes.h"

#include "core/registry.h"

#include <string.h>

enum { COMPARED = 1 << 0, LOST = 1 << 1 };

/* Code that leaves a private difference counts as compared only after this many calls, since it may
 * take many tries to make the difference visible to a caller. */
enum { TRIES_OF_A_PRIVATE_DIFFERENCE = 64 };

enum { BYTES_FOR_A_PROBE = 8, BYTES_FOR_A_TARGET = 64, BYTES_FOR_A_LETTER = 6 };

/* What became of the calls of one function. */
struct record {
  const struct tc_callable *callable;
  const struct tc_callable *counted_as; /* its harness, if it has one */
  uint64_t lost_calls;
  uint8_t *fates; /* for each probe */
};

static struct tc_vector records;
static uint8_t *tries; /* for each probe, its calls that left a private difference */

static struct record *record_at(size_t index) {
  return (struct record *)records.items + index;
}

static struct record *record_of(const struct tc_sides *sides) {
  static struct tc_table numbers;
  const struct tc_callable *counted_as = sides->harness ? sides->harness : sides->callable;
  const uintptr_t key = tc_mix((uintptr_t)sides->callable, (uintptr_t)counted_as) | 1;
  if (!tc_table_get(&numbers, key)) {
    *(struct record *)tc_push(&records, sizeof(struct record)) =
        (struct record){sides->callable, counted_as, 0, tc_keep(__twincall_plan.probe_count + 1)};
    tc_put(&numbers, key, records.count);
  }
  return record_at(tc_table_get(&numbers, key) - 1);
}

/* The first probe from this index on that the latest call ran, or else the number of probes. */
static size_t next_run(size_t from) {
  const struct tc_plan *plan = &__twincall_plan;
  const uint8_t *probe = memchr(plan->probes + from, 1, plan->probe_count - from);
  return probe ? (size_t)(probe - plan->probes) : plan->probe_count;
}

/* Under a test or a harness one call is enough, since that code inspects the state itself. */
void tc_credit_probes(const struct tc_sides *sides, bool differs_in_private) {
  const struct record *record = record_of(sides);
  tries = tries ? tries : tc_keep(__twincall_plan.probe_count + 1);
  for (size_t i = next_run(0); i < __twincall_plan.probe_count; i = next_run(i + 1)) {
    if (differs_in_private && !sides->harness && tries[i] < TRIES_OF_A_PRIVATE_DIFFERENCE)
      tries[i]++;
    else
      record->fates[i] |= COMPARED;
  }
}

void tc_lose_probes(const struct tc_sides *sides) {
  struct record *record = record_of(sides);
  record->lost_calls++;
  for (size_t i = next_run(0); i < __twincall_plan.probe_count; i = next_run(i + 1))
    record->fates[i] |= LOST;
}

/* A bit for each combination of fates that some function has for the probe. */
static unsigned fates_of(size_t probe) {
  unsigned fates = 0;
  for (size_t i = 0; i < records.count; i++)
    fates |= 1u << record_at(i)->fates[probe];
  return fates;
}

/* Lists the probes of this function's lost calls. It leaves out a probe that another function ran
 * in compared calls and never in a lost one, since that shows the code's effects. */
static void print_loss(struct tc_text *line, const struct record *record) {
  const char *separator = "";
  tc_print(line, "{\"target\":");
  tc_print_json(line, record->counted_as->name);
  tc_print(line, ",\"calls\":%lu,\"probes\":[", record->lost_calls);
  for (size_t i = 0; i < __twincall_plan.probe_count; i++) {
    if (record->fates[i] & LOST && !(fates_of(i) >> COMPARED & 1)) {
      tc_print(line, "%s%zu", separator, i);
      separator = ",";
    }
  }
  tc_print(line, "]}");
}

static bool was_compared(size_t probe) {
  return fates_of(probe) & (1u << COMPARED | 1u << (COMPARED | LOST));
}

static bool is_undertried(size_t probe) {
  return tries && tries[probe] > 0 && !was_compared(probe);
}

static void print_probes(struct tc_text *line, const char *key, bool (*is_listed)(size_t)) {
  const char *separator = "";
  tc_print(line, "\"%s\":[", key);
  for (size_t i = 0; i < __twincall_plan.probe_count; i++) {
    if (is_listed(i)) {
      tc_print(line, "%s%zu", separator, i);
      separator = ",";
    }
  }
  tc_print(line, "],");
}

void tc_print_fate_of_probes(struct tc_text *line) {
  const char *separator = "";
  print_probes(line, "compared", was_compared);
  print_probes(line, "undertried", is_undertried);
  tc_print(line, "\"losses\":[");
  for (size_t i = 0; i < records.count; i++) {
    if (record_at(i)->lost_calls > 0) {
      tc_print(line, "%s", separator);
      print_loss(line, record_at(i));
      separator = ",";
    }
  }
  tc_print(line, "],");
}

size_t tc_room_for_fate_of_probes(void) {
  size_t room = BYTES_FOR_A_TARGET + __twincall_plan.probe_count * BYTES_FOR_A_PROBE;
  for (size_t i = 0; i < records.count; i++)
    if (record_at(i)->lost_calls > 0)
      room += BYTES_FOR_A_TARGET + strlen(record_at(i)->counted_as->name) * BYTES_FOR_A_LETTER +
              __twincall_plan.probe_count * BYTES_FOR_A_PROBE;
  return room;
}
