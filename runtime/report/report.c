/* Prints a finding, once, in the manner of the sanitizers. */
#include "report.h"

#include "core/registry.h"
#include "core/thread.h"
#include "difference.h"
#include "events.h"

#include <string.h>
#include <unistd.h>

enum { REPORT_BYTES = 32 << 10, WRITERS_BYTES = 8 << 10, MOST_CALLERS = 24 };

static struct tc_table reported;

uint64_t tc_key_of_finding(const char *target, enum tc_kind kind, uint64_t identity) {
  return tc_mix(tc_mix(tc_mix_text(0, target), kind), identity);
}

static bool tells_ways_apart(enum tc_kind kind) {
  return tc_options.is_driven && tc_has_ways(kind);
}

/* A shadow build reports each place once. `twincall run` wants each way in which it differs: the
 * classes of the two values, and the last changed code that each side ran. */
static uint64_t key_of_report(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity,
                              uint32_t classes) {
  uint64_t key = tc_key_of_finding(tally->name, kind, identity) ^ tally->place;
  for (int side = 0; tells_ways_apart(kind) && side < TC_SIDES; side++)
    key = tc_mix(tc_mix(key, classes), (uintptr_t)tc_this_thread()->trail.last[side]);
  return key;
}

bool tc_is_known_finding(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity,
                         uint32_t classes) {
  tc_lock();
  bool known = tc_table_get(&reported, key_of_report(tally, kind, identity, classes));
  tc_unlock();
  return known;
}

void tc_forget_findings(void) {
  tc_table_clear(&reported);
}

struct frame_printer {
  struct tc_text *text;
  struct tc_text *functions; /* their names as the elements of a JSON array; or NULL */
  int seen;
  int count;
  bool is_within_call;
  bool has_passed_main;
  struct tc_place first; /* with a source line */
};

static void print_frame(const struct tc_place *place, void *context) {
  struct frame_printer *printer = context;
  if (!printer->first.line)
    printer->first = *place;
  /* Neither the thunk that starts a side nor the shim has debug information. */
  bool is_thunk = place->file[0] == '(' && tc_options.symbolizes &&
                  printer->is_within_call == (printer->seen > 0);
  printer->seen++;
  if (printer->count >= MOST_CALLERS || printer->has_passed_main || is_thunk)
    return;
  printer->has_passed_main = strcmp(place->function, "main") == 0;
  tc_print(printer->text, "    #%d %s %s", printer->count++, place->function, place->file);
  tc_print(printer->text, place->line ? ":%u\n" : "\n", place->line);
  struct tc_text *functions = printer->functions;
  if (functions && functions->length + 8 * sizeof place->function < functions->capacity) {
    tc_print(functions, "%s", functions->length ? "," : "");
    tc_print_json(functions, place->function);
  }
}

static const char *deed_of(const struct tc_difference *difference, enum tc_side side) {
  if (difference->kind == TC_KIND_CRASH || difference->kind == TC_KIND_EXIT)
    return difference->kind == TC_KIND_CRASH ? "failed" : "left";
  if (difference->kind == TC_KIND_LEAK && side == TC_NEW)
    return "allocated it";
  return difference->address[side] || difference->kind == TC_KIND_OUTPUT ? "wrote it" : "did so";
}

/* Returns the new side's line, or the target's if that side did nothing there. */
static struct tc_place print_origins(struct tc_text *text, const struct tc_finding *finding,
                                     struct tc_text *writers) {
  const struct tc_difference *difference = finding->difference;
  struct tc_place place = {0};
  for (int side = 0; side < TC_SIDES; side++) {
    const char *name = side == TC_OLD ? "old" : "new";
    struct frame_printer printer = {.text = text, .functions = writers, .is_within_call = true};
    if (finding->origin[side].depth > 0) {
      tc_print(text, "  the %s side %s here:\n", name, deed_of(difference, side));
      tc_trace_resolve(&finding->origin[side], TC_FRAMES_IN_CALL, print_frame, &printer);
    } else if (difference->address[side] && finding->origin[!side].depth > 0) {
      tc_print(text, "  the %s side did not write it\n", name);
    }
    place = printer.first;
  }
  if (!place.line) {
    struct tc_text file = tc_text_in(place.file, sizeof place.file);
    tc_print(&file, "%s", finding->target->file);
    place.line = finding->target->line;
  }
  return place;
}

void tc_print_finding_json(struct tc_text *text, uint32_t id, const char *target,
                           const struct tc_difference *difference, const char *witness,
                           const char *file, unsigned line) {
  const char *const fields[][2] = {{"target", target},
                                   {"kind", tc_kind_name(difference->kind)},
                                   {"path", difference->path},
                                   {"old", difference->value[TC_OLD]},
                                   {"new", difference->value[TC_NEW]},
                                   {"witness", witness},
                                   {"file", file}};
  tc_print(text, "{\"event\":\"finding\",\"id\":\"%08x\"", id);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    tc_print(text, ",\"%s\":", fields[i][0]);
    tc_print_json(text, fields[i][1]);
  }
  tc_print(text, ",\"line\":%u", line);
  tc_print_difference_json(text, difference);
}

static void log_finding(const struct tc_finding *finding, uint32_t id, const struct tc_place *place,
                        const char *frames, const char *writers) {
  static char buffer[4 * REPORT_BYTES]; /* under the lock */
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print_finding_json(&text, id, finding->target->name, finding->difference, finding->call,
                        place->file, place->line);
  if (tc_options.is_driven) {
    tc_print(&text, ",\"frames\":");
    tc_print_json(&text, frames);
    tc_print(&text, ",\"writers\":[%s]", writers);
    tc_print_circumstances_json(&text);
    if (tells_ways_apart(finding->difference->kind))
      tc_print_way_json(&text, finding->difference->way);
  }
  tc_print(&text, ",\"pid\":%d}\n", getpid());
  tc_log(&text);
}

static void print_finding(const struct tc_finding *finding, uint32_t id) {
  static char buffer[REPORT_BYTES]; /* under the lock */
  const struct tc_difference *difference = finding->difference;
  const char *kind = tc_kind_name(difference->kind);
  const char *plain = tc_style(TC_PLAIN_TEXT);
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print(&text, "%s==%d==ERROR: twincall: %s divergence in %s%s\n", tc_style(TC_RED), getpid(),
           kind, finding->target->name, plain);
  tc_print(&text, "  call: %s\n", finding->call);
  tc_print(&text, "  %s%s%s\n", tc_style(TC_BOLD), difference->path, plain);
  tc_print_both_values(&text, difference);
  const char *frames = buffer + text.length;
  static char names[WRITERS_BYTES];
  struct tc_text writers = tc_text_in(names, sizeof names);
  struct tc_place place = print_origins(&text, finding, &writers);

  struct tc_trace callers = {0};
  tc_trace_capture(&callers);
  tc_print(&text, "  called from:\n");
  tc_trace_resolve(&callers, TC_FRAMES_OF_CALLER, print_frame,
                   &(struct frame_printer){.text = &text});
  log_finding(finding, id, &place, frames, names);
  tc_print(&text, "SUMMARY: twincall: %s divergence %s:%u in %s [%08x]\n\n", kind, place.file,
           place.line, finding->target->name, id);
  if (!tc_options.is_driven)
    tc_say(&text);
}

void tc_report(const struct tc_finding *finding) {
  struct tc_tally *tally = finding->target->tally;
  const struct tc_difference *difference = finding->difference;
  const uint64_t key =
      key_of_report(tally, difference->kind, difference->identity, difference->way);
  tc_lock();
  if (!tc_table_get(&reported, key)) {
    tc_table_put(&reported, key, 1); /* without memory it is printed again */
    tally->findings++;
    print_finding(finding,
                  (uint32_t)tc_key_of_finding(tally->name, difference->kind, difference->identity));
  }
  tc_unlock();
}
