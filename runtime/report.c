/* Prints a finding, once, in the manner of the sanitizers. */
#include "report.h"

#include "registry.h"

#include <string.h>
#include <unistd.h>

enum { REPORT_BYTES = 32 << 10, MOST_CALLERS = 24 };

static struct tc_table reported;

static uint64_t key_of(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity) {
  return tc_mix(tc_mix(tc_mix_text(0, tally->name), kind), identity);
}

bool tc_is_known_finding(const struct tc_tally *tally, enum tc_kind kind, uint64_t identity) {
  tc_lock();
  bool known = tc_table_get(&reported, key_of(tally, kind, identity) ^ tally->place);
  tc_unlock();
  return known;
}

void tc_forget_findings(void) {
  tc_table_clear(&reported);
}

struct frame_printer {
  struct tc_text *text;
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
}

static const char *deed_of(const struct tc_difference *difference, enum tc_side side) {
  if (difference->kind == TC_KIND_CRASH || difference->kind == TC_KIND_EXIT)
    return difference->kind == TC_KIND_CRASH ? "failed" : "left";
  if (difference->kind == TC_KIND_LEAK && side == TC_NEW)
    return "allocated it";
  return difference->address[side] || difference->kind == TC_KIND_OUTPUT ? "wrote it" : "did so";
}

/* Returns the new side's line, or the target's if that side did nothing there. */
static struct tc_place print_origins(struct tc_text *text, const struct tc_finding *finding) {
  const struct tc_difference *difference = finding->difference;
  struct tc_place place = {0};
  for (int side = 0; side < TC_SIDES; side++) {
    const char *name = side == TC_OLD ? "old" : "new";
    struct frame_printer printer = {.text = text, .is_within_call = true};
    if (finding->origin[side].depth > 0) {
      tc_print(text, "  the %s side %s here:\n", name, deed_of(difference, side));
      tc_trace_resolve(&finding->origin[side], true, print_frame, &printer);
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

static void log_finding(struct tc_text *line, const struct tc_finding *finding, uint32_t id,
                        const struct tc_place *place) {
  const struct tc_difference *difference = finding->difference;
  const char *const fields[][2] = {{"target", finding->target->name},
                                   {"kind", tc_kind_name(difference->kind)},
                                   {"path", difference->path},
                                   {"old", difference->value[TC_OLD]},
                                   {"new", difference->value[TC_NEW]},
                                   {"witness", finding->call},
                                   {"file", place->file}};
  tc_print(line, "{\"event\":\"finding\",\"id\":\"%08x\"", id);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    tc_print(line, ",\"%s\":", fields[i][0]);
    tc_print_json(line, fields[i][1]);
  }
  tc_print(line, ",\"line\":%u,\"pid\":%d}\n", place->line, getpid());
  tc_log(line);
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
  tc_print(&text, "    old: %s%s%s\n", tc_style(TC_GREEN), difference->value[TC_OLD], plain);
  tc_print(&text, "    new: %s%s%s\n", tc_style(TC_RED), difference->value[TC_NEW], plain);
  struct tc_place place = print_origins(&text, finding);

  struct tc_trace callers = {0};
  tc_trace_capture(&callers);
  tc_print(&text, "  called from:\n");
  tc_trace_resolve(&callers, false, print_frame, &(struct frame_printer){.text = &text});
  tc_print(&text, "SUMMARY: twincall: %s divergence %s:%u in %s [%08x]\n\n", kind, place.file,
           place.line, finding->target->name, id);
  tc_say(&text);
  text = tc_text_in(buffer, sizeof buffer);
  log_finding(&text, finding, id, &place);
}

void tc_report(const struct tc_finding *finding) {
  struct tc_tally *tally = finding->target->tally;
  uint64_t key = key_of(tally, finding->difference->kind, finding->difference->identity);
  tc_lock();
  if (!tc_table_get(&reported, key ^ tally->place)) {
    tc_table_put(&reported, key ^ tally->place, 1); /* without memory it is printed again */
    tally->findings++;
    print_finding(finding, (uint32_t)key);
  }
  tc_unlock();
}
