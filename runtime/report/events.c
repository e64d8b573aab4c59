#include "events.h"

#include "core/thread.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { EVENT_BYTES = 8 * TC_TALLY_TEXT, COMMAND_BYTES = 1024, MOST_PROBES = 1024 };

static void begin_event(struct tc_text *text, const char *event, const char *target) {
  tc_print(text, "{\"event\":\"%s\",\"name\":", event);
  tc_print_json(text, target);
}

void tc_log_probe(const struct tc_target *target, const struct tc_function *probe) {
  char buffer[EVENT_BYTES];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  begin_event(&text, "ran", target->name);
  tc_print(&text, ",\"probe\":\"%s\"}\n", probe->name);
  tc_log(&text);
}

void tc_log_inconclusive(const char *name, const char *reason) {
  char buffer[EVENT_BYTES];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  begin_event(&text, "inconclusive", name);
  tc_print(&text, ",\"reason\":");
  tc_print_json(&text, reason);
  tc_print(&text, "}\n");
  tc_log(&text);
}

void tc_log_counts(struct tc_tally *tally, bool has_unfinished_call) {
  if (memcmp(tally->counts, tally->logged, sizeof tally->counts) == 0)
    return;
  struct tc_tally news = {.name = tally->name};
  for (int i = 0; i < TC_COUNTERS; i++) {
    news.counts[i] = tally->counts[i] - tally->logged[i];
    tally->logged[i] += news.counts[i];
  }
  char buffer[EVENT_BYTES];
  struct tc_text text = tc_text_in(buffer, sizeof buffer);
  tc_print(&text, "{\"event\":\"counts\",");
  tc_print_tally_json(&text, &news, NULL);
  tc_print(&text, ",\"unfinished\":%s}\n", has_unfinished_call ? "true" : "false");
  tc_log(&text);
}

static void print_command(struct tc_text *text) {
  static char words[COMMAND_BYTES + 1]; /* findings are printed under the lock */
  int descriptor = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  ssize_t size = descriptor < 0 ? 0 : read(descriptor, words, COMMAND_BYTES);
  if (descriptor >= 0)
    close(descriptor);
  words[size > 0 ? size : 0] = '\0';
  tc_print(text, ",\"command\":[");
  for (const char *word = words; word < words + size; word += strlen(word) + 1) {
    tc_print(text, "%s", word == words ? "" : ",");
    tc_print_json(text, word);
  }
  tc_print(text, "],\"folder\":");
  tc_print_json(text, getcwd(words, sizeof words) ? words : "");
}

static void print_probes(struct tc_text *text, const char *key, const struct tc_vector *functions) {
  tc_print(text, ",\"%s\":[", key);
  for (size_t i = 0, printed = 0; i < functions->count && printed < MOST_PROBES; i++) {
    const struct tc_function *function = ((struct tc_function **)functions->items)[i];
    if (function->flags & TC_FUNCTION_PROBE)
      tc_print(text, "%s\"%s\"", printed++ ? "," : "", function->name);
  }
  tc_print(text, "]");
}

void tc_print_circumstances_json(struct tc_text *text) {
  print_command(text);
  print_probes(text, "probes", &tc_this_thread()->entered);
  print_probes(text, "trail", &tc_this_thread()->trail.probes);
}

void tc_print_way_json(struct tc_text *text, uint32_t classes) {
  const struct tc_function *const *last = tc_this_thread()->trail.last;
  tc_print(text, ",\"classes\":%u,\"last_probes\":[\"%s\",\"%s\"]", classes,
           last[TC_OLD] ? last[TC_OLD]->name : "", last[TC_NEW] ? last[TC_NEW]->name : "");
}
