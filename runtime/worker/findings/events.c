/* What the worker tells the driver; docs/design/check-protocol.md has the format. */
#include "findings.h"
#include "launch_events.h"
#include "worker/executables.h"
#include "worker/trial/probes.h"

enum { WITNESS_BYTES = 128 << 10, BYTES_FOR_A_TARGET = 8 * TC_TALLY_TEXT };
enum { BYTES_FOR_A_PROBE = 12, BYTES_FOR_A_BYTE = 8 };

static struct tc_text open_line(size_t size) {
  static struct tc_vector room;
  return tc_open_text(&room, size);
}

static void send(const struct tc_examiner *examiner, const struct tc_text *line) {
  if (!examiner->crashes_on_finding && tc_log(line) != 0)
    tc_die("the worker cannot report to the driver");
}

void tc_print_hex(struct tc_text *line, struct tc_input input) {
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

static void print_probes_in_cause(struct tc_text *line) {
  const char *separator = "";
  tc_print(line, ",\"probes\":[");
  for (size_t i = 0; i < __twincall_plan.probe_count; i++) {
    if (tc_probe_is_in_cause(i)) {
      tc_print(line, "%s%zu", separator, i);
      separator = ",";
    }
  }
  tc_print(line, "]");
}

/* Only in a replay: symbolising is slow, and the driver replays every finding anyway. */
static void print_old_undefined(const struct tc_examiner *examiner, struct tc_text *line) {
  const struct tc_judge *judge = examiner->judge;
  if (!judge->undefined || !examiner->runner->is_replay)
    return;
  const struct tc_place place =
      tc_place_in_project(&(struct tc_trace){.depth = 1, .frames = {(void *)judge->undefined_at}});
  tc_print(line, ",\"old_undefined\":{\"what\":");
  tc_print_json(line, judge->undefined);
  tc_print(line, ",\"file\":");
  tc_print_json(line, place.file);
  tc_print(line, ",\"line\":%u}", place.line);
}

static const char *kind_of_parameter(const struct tc_type *type) {
  if (type && type->kind == TC_POINTER) {
    const struct tc_type *pointee = tc_target_of(type);
    return pointee && tc_is_same_name(tc_name_at(&pointee->name), "_IO_FILE") ? "stream"
                                                                              : "pointer";
  }
  return type && type->kind == TC_SIGNED && type->size == sizeof(int) ? "int" : "other";
}

static void print_part_json(struct tc_text *line, char *start, char *end) {
  const char after = *end;
  *end = '\0';
  tc_print_json(line, start);
  *end = after;
}

/* Splits the witness into the setup and the last call, since emit-test wraps that call in
 * checks. */
static void print_steps(struct tc_text *line, const struct tc_text *witness) {
  char *call = witness->bytes + tc_start_of_last_call();
  char *semicolon = witness->bytes + witness->length - 1;
  if (call >= semicolon)
    return;
  tc_print(line, ",\"setup\":");
  print_part_json(line, witness->bytes, call);
  tc_print(line, ",\"expression\":");
  print_part_json(line, call, semicolon);
}

void tc_print_signature_json(struct tc_text *line, const struct tc_type *signature,
                             size_t occurrence) {
  tc_print(line, "\"result\":");
  tc_print_json(line, tc_name_at(&signature->name));
  tc_print(line, ",\"occurrence\":%zu,\"parameters\":[", occurrence);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    tc_print(line, "%s{\"name\":", i ? "," : "");
    tc_print_json(line, tc_name_at(&tc_members_of(signature)[i].name));
    tc_print(line, ",\"type\":");
    tc_print_json(line, tc_name_at(&tc_members_of(signature)[i].spelling));
    tc_print(line, ",\"kind\":\"%s\"}",
             kind_of_parameter(tc_type_of(&tc_members_of(signature)[i])));
  }
  tc_print(line, "]");
}

/* `witness` is NULL unless it is a sequence of calls. */
static void print_call(const struct tc_sides *sides, struct tc_text *line,
                       const struct tc_text *witness) {
  tc_print(line, ",\"call\":{");
  tc_print_signature_json(line, tc_signature(sides, TC_NEW), tc_max(sides->occurrence, 1));
  if (witness)
    print_steps(line, witness);
  tc_print(line, "}");
}

static struct tc_text witness_of(struct tc_runner *runner, struct tc_input input) {
  static struct tc_vector room;
  struct tc_text witness = tc_open_text(&room, WITNESS_BYTES + BYTES_FOR_A_BYTE * input.size);
  runner->feeder->print(runner, &witness, input);
  return witness;
}

void tc_announce_finding(const struct tc_examiner *examiner, const struct tc_difference *difference,
                         struct tc_input input, const struct tc_place *place) {
  struct tc_judge *judge = examiner->judge;
  static char prelude[WITNESS_BYTES];
  const struct tc_text witness = witness_of(examiner->runner, input);
  struct tc_text text = tc_text_in(prelude, sizeof prelude);
  if (!tc_executable_of(examiner->sides->harness))
    tc_print_prelude(examiner->caller, &text, difference->place == TC_PLACE_CALLBACK);
  if (examiner->crashes_on_finding) {
    tc_crash_over(examiner, difference, witness.bytes);
    return;
  }
  const struct tc_callable *callable = examiner->sides->callable;
  const struct tc_text *program =
      examiner->runner->feeder->has_calls || tc_executable_of(examiner->sides->harness)
          ? tc_program_of(examiner->caller, input)
          : NULL;
  struct tc_text line = open_line(6 * witness.capacity + (program ? 2 * program->length : 0) +
                                  __twincall_plan.change_count * TC_TALLY_TEXT +
                                  __twincall_plan.probe_count * BYTES_FOR_A_PROBE);
  tc_print_finding_json(&line, tc_id_of(judge, difference), callable->name, difference,
                        witness.bytes, place->line ? place->file : callable->file,
                        place->line ? place->line : callable->line);
  tc_print(&line, ",\"private\":%s,\"undefined\":%s,\"family\":\"%08x\",\"prelude\":",
           tc_is_note(judge, difference->is_private) ? "true" : "false",
           judge->old_is_undefined ? "true" : "false", tc_variant_in(judge, difference).family);
  tc_print_json(&line, prelude);
  tc_print(&line, ",\"way\":\"%08x\"", tc_variant_in(judge, difference).way);
  print_cause(&line);
  print_probes_in_cause(&line);
  print_old_undefined(examiner, &line);
  print_call(examiner->sides, &line, examiner->runner->feeder->has_calls ? &witness : NULL);
  if (tc_executable_of(examiner->sides->harness))
    tc_print_launch_json(examiner->sides, &line, input);
  if (program) {
    tc_print(&line, ",\"program\":");
    tc_print_json(&line, program->bytes);
  }
  tc_print(&line, ",\"input\":\"");
  tc_print_hex(&line, input);
  tc_print(&line, "\"}\n");
  send(examiner, &line);
}

void tc_announce_outcome(const struct tc_examiner *examiner) {
  struct tc_sides *sides = examiner->sides;
  struct tc_text line = open_line(WITNESS_BYTES);
  tc_print(&line, "{\"event\":\"outcome\"");
  for (int side = 0; side < TC_SIDES; side++) {
    tc_print(&line, ",\"%s\":%s", side == TC_OLD ? "old" : "new",
             sides->failure[side] ? "" : "null");
    if (sides->failure[side])
      tc_print_json(&line, sides->failure[side]);
  }
  tc_print(&line, "}\n");
  send(examiner, &line);
}

void tc_announce_meaning(const struct tc_examiner *examiner, struct tc_input input) {
  const struct tc_text witness = witness_of(examiner->runner, input);
  struct tc_text line = open_line(4 * witness.capacity);
  tc_print(&line, "{\"event\":\"meaning\",\"witness\":");
  tc_print_json(&line, witness.bytes);
  tc_print(&line, "}\n");
  send(examiner, &line);
}

void tc_announce_misfit(const struct tc_examiner *examiner, const char *reason) {
  struct tc_text line = open_line(WITNESS_BYTES);
  tc_print(&line, "{\"event\":\"outcome\",\"misfit\":");
  tc_print_json(&line, reason);
  tc_print(&line, "}\n");
  send(examiner, &line);
}

void tc_announce_progress(const struct tc_examiner *examiner) {
  const struct tc_plan *plan = &__twincall_plan;
  struct tc_text line =
      open_line((tc_count_all_callables() + 1) * BYTES_FOR_A_TARGET +
                plan->probe_count * BYTES_FOR_A_PROBE + tc_room_for_fate_of_probes());
  const char *separator = "";
  tc_print(&line, "{\"event\":\"progress\",\"runs\":%lu,\"probes\":[", examiner->runner->inputs);
  for (size_t i = 0; i < plan->probe_count; i++) {
    if (examiner->judge->probes_run[i]) {
      tc_print(&line, "%s%zu", separator, i);
      separator = ",";
    }
  }
  tc_print(&line, "],");
  tc_print_fate_of_probes(&line);
  tc_print(&line, "\"targets\":[");
  separator = "";
  for (size_t i = 0; i < tc_count_all_callables(); i++) {
    const struct tc_tally tally = tc_final_tally(examiner->runner, i);
    if (!(plan->callables[i].flags & TC_IS_TARGET) && !*tally.reason)
      continue;
    tc_print(&line, "%s{", separator);
    tc_print_tally_json(&line, &tally, *tally.reason ? tally.reason : NULL);
    tc_print(&line, "%s}",
             *tally.reason && !*examiner->sides->tallies[i].reason ? ",\"is_masked\":true" : "");
    separator = ",";
  }
  tc_print(&line, "]}\n");
  send(examiner, &line);
}
