/* What the worker tells the driver; docs/design/check-protocol.md has the format. */
#include "worker/worker.h"

enum { WITNESS_BYTES = 128 << 10, BYTES_FOR_A_TARGET = 8 * TC_TALLY_TEXT };
enum { BYTES_FOR_A_PROBE = 12, BYTES_FOR_A_BYTE = 8 };

static struct tc_text open_text(struct tc_vector *room, size_t size) {
  if (room->mapped < size && !tc_vector_grow(room, size))
    tc_die("out of memory");
  return tc_text_in(room->items, size);
}

static struct tc_text open_line(size_t size) {
  static struct tc_vector room;
  return open_text(&room, size);
}

static void send(const struct tc_text *line) {
  if (!tc_worker.crashes_on_finding && tc_log(line) != 0)
    tc_die("the worker cannot report to the driver");
}

static void print_hex(struct tc_text *line, struct tc_input input) {
  for (size_t i = 0; i < input.size; i++)
    tc_print(line, "%02x", input.bytes[i]);
}

static void print_cause(struct tc_text *line) {
  const char *separator = "";
  tc_print(line, ",\"cause\":[");
  for (size_t i = 0; i < __twincall_plan.change_count; i++) {
    if (tc_is_in_cause(i)) {
      tc_print(line, "%s", separator);
      tc_print_json(line, __twincall_plan.changes[i].name);
      separator = ",";
    }
  }
  tc_print(line, "]");
}

static void print_call(struct tc_text *line) {
  const struct tc_type *signature = tc_signature(TC_NEW);
  tc_print(line, ",\"call\":{\"result\":");
  tc_print_json(line, tc_name_at(&signature->name));
  tc_print(line, ",\"occurrence\":%zu,\"parameters\":[", tc_max(tc_worker.occurrence, 1));
  for (uint32_t i = 0; i < signature->member_count; i++) {
    tc_print(line, "%s{\"name\":", i ? "," : "");
    tc_print_json(line, tc_name_at(&tc_members_of(signature)[i].name));
    tc_print(line, ",\"type\":");
    tc_print_json(line, tc_name_at(&tc_members_of(signature)[i].spelling));
    tc_print(line, "}");
  }
  tc_print(line, "]}");
}

static struct tc_text witness_of(struct tc_input input) {
  static struct tc_vector room;
  struct tc_text witness = open_text(&room, WITNESS_BYTES + BYTES_FOR_A_BYTE * input.size);
  tc_print_witness(&witness, input, tc_worker.call);
  return witness;
}

void tc_announce_finding(const struct tc_difference *difference, struct tc_input input,
                         const struct tc_place *place) {
  static char prelude[WITNESS_BYTES];
  const struct tc_text witness = witness_of(input);
  struct tc_text text = tc_text_in(prelude, sizeof prelude);
  tc_print_prelude(&text);
  if (tc_worker.crashes_on_finding) {
    tc_crash_over(difference, witness.bytes);
    return;
  }
  const struct tc_callable *callable = tc_worker.callable;
  const struct tc_text *program = tc_has_harness() ? NULL : tc_program_of(input);
  struct tc_text line = open_line(4 * witness.capacity + (program ? 2 * program->length : 0) +
                                  __twincall_plan.change_count * TC_TALLY_TEXT);
  tc_print_finding_json(&line, tc_id_of(difference), callable->name, difference, witness.bytes,
                        place->line ? place->file : callable->file,
                        place->line ? place->line : callable->line);
  tc_print(&line, ",\"private\":%s,\"undefined\":%s,\"family\":\"%08x\",\"prelude\":",
           tc_is_note(difference->is_private) ? "true" : "false",
           tc_worker.old_is_undefined ? "true" : "false",
           tc_family_of(difference->kind, difference->identity, difference->is_private));
  tc_print_json(&line, prelude);
  print_cause(&line);
  print_call(&line);
  if (program) {
    tc_print(&line, ",\"program\":");
    tc_print_json(&line, program->bytes);
  }
  tc_print(&line, ",\"input\":\"");
  print_hex(&line, input);
  tc_print(&line, "\"}\n");
  send(&line);
}

void tc_announce_outcome(void) {
  struct tc_text line = open_line(WITNESS_BYTES);
  tc_print(&line, "{\"event\":\"outcome\"");
  for (int side = 0; side < TC_SIDES; side++) {
    tc_print(&line, ",\"%s\":%s", side == TC_OLD ? "old" : "new",
             tc_worker.failure[side] ? "" : "null");
    if (tc_worker.failure[side])
      tc_print_json(&line, tc_worker.failure[side]);
  }
  tc_print(&line, "}\n");
  send(&line);
}

void tc_announce_meaning(struct tc_input input) {
  const struct tc_text witness = witness_of(input);
  struct tc_text line = open_line(4 * witness.capacity);
  tc_print(&line, "{\"event\":\"meaning\",\"witness\":");
  tc_print_json(&line, witness.bytes);
  tc_print(&line, "}\n");
  send(&line);
}

void tc_announce_misfit(const char *reason) {
  struct tc_text line = open_line(WITNESS_BYTES);
  tc_print(&line, "{\"event\":\"outcome\",\"misfit\":");
  tc_print_json(&line, reason);
  tc_print(&line, "}\n");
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
    const struct tc_tally tally = tc_final_tally(i);
    if (!(plan->callables[i].flags & TC_IS_TARGET) && !*tally.reason)
      continue;
    tc_print(&line, "%s{", separator);
    tc_print_tally_json(&line, &tally, *tally.reason ? tally.reason : NULL);
    tc_print(&line, "}");
    separator = ",";
  }
  tc_print(&line, "]}\n");
  send(&line);
}
