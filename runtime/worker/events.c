/* What the worker tells the driver; docs/check-protocol.md has the format. */
#include "worker.h"

enum { WITNESS_BYTES = 64 << 10, BYTES_FOR_A_TARGET = 8 * TC_TALLY_TEXT, BYTES_FOR_A_PROBE = 12 };

static struct tc_text open_line(size_t size) {
  static struct tc_vector room;
  if (room.mapped < size && !tc_vector_grow(&room, size))
    tc_die("out of memory");
  return tc_text_in(room.items, size);
}

static void send(const struct tc_text *line) {
  if (tc_log(line) != 0)
    tc_die("the worker cannot report to the driver");
}

void tc_announce_finding(const struct tc_difference *difference, const struct tc_sequence *input,
                         const struct tc_place *place, bool is_shrunk) {
  static char witness[WITNESS_BYTES];
  struct tc_text text = tc_text_in(witness, sizeof witness);
  tc_print_witness(&text, input, tc_worker.call + 1);
  const struct tc_callable *callable = tc_worker.callable;
  struct tc_text line = open_line(8 * WITNESS_BYTES);
  tc_print_finding_json(
      &line, tc_key_of(difference->kind, difference->identity, difference->is_private),
      callable->name, difference, witness, place->line ? place->file : callable->file,
      place->line ? place->line : callable->line);
  tc_print(&line, ",\"shrunk\":%s,\"private\":%s,\"undefined\":%s,\"input\":\"",
           is_shrunk ? "true" : "false", tc_is_note(difference->is_private) ? "true" : "false",
           tc_worker.old_is_undefined ? "true" : "false");
  for (size_t i = 0; i < input->size; i++)
    tc_print(&line, "%02x", input->bytes[i]);
  tc_print(&line, "\"}\n");
  send(&line);
}

void tc_announce_progress(void) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_text line = open_line((plan->callable_count + 1) * BYTES_FOR_A_TARGET +
                                  plan->probe_count * BYTES_FOR_A_PROBE);
  const char *separator = "";
  tc_print(&line, "{\"event\":\"progress\",\"runs\":%lu,\"probes\":[", tc_worker.inputs);
  for (size_t i = 0; i < plan->probe_count; i++) {
    if (tc_worker.probes_run[i]) {
      tc_print(&line, "%s%zu", separator, i);
      separator = ",";
    }
  }
  tc_print(&line, "],\"targets\":[");
  separator = "";
  for (size_t i = 0; i < plan->callable_count; i++) {
    const struct tc_tally *tally = &tc_worker.tallies[i];
    if (!(plan->callables[i].flags & TC_IS_TARGET))
      continue;
    tc_print(&line, "%s{", separator);
    tc_print_tally_json(&line, tally, *tally->reason ? tally->reason : NULL);
    tc_print(&line, "}");
    separator = ",";
  }
  tc_print(&line, "]}\n");
  send(&line);
}
