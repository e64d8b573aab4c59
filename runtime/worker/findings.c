/* Takes a difference from its first sight to its announcement. */
#include "worker.h"

#include <string.h>

enum { MOST_AT_ONCE = 16 };

static struct tc_trial shrinking;

struct suspect {
  uint32_t key;
  enum tc_kind kind;
  size_t call;
  bool is_ignored;
  bool is_private;
};

static void note_project_frame(const struct tc_place *place, void *found) {
  /* The project's paths are relative; those of the runtime and of libc are not, or climb out. */
  bool is_ours = place->line && *place->file != '/' && strncmp(place->file, "../", 3) != 0 &&
                 strncmp(place->function, "__", 2) != 0;
  if (is_ours && !((struct tc_place *)found)->line)
    *(struct tc_place *)found = *place;
}

struct tc_place tc_place_in_project(const struct tc_trace *trace) {
  struct tc_place place = {0};
  tc_trace_resolve(trace, TC_ALL_FRAMES, note_project_frame, &place);
  return place;
}

static const char *skip_index(const char *text) {
  return *text == '[' && strchr(text, ']') ? strchr(text, ']') + 1 : text;
}

static bool is_name_part(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Indices count only where the pattern gives one, and "->" is the same as ".". */
static bool matches_here(const char *pattern, const char *end, const char *path) {
  while (pattern < end) {
    if (strncmp(pattern, "[]", 2) == 0 || strncmp(pattern, "[*]", 3) == 0)
      pattern = skip_index(pattern);
    if (pattern == end)
      break;
    while (*pattern != '[' && skip_index(path) != path)
      path = skip_index(path);
    bool pattern_arrow = strncmp(pattern, "->", 2) == 0;
    bool path_arrow = strncmp(path, "->", 2) == 0;
    if ((pattern_arrow ? '.' : *pattern) != (path_arrow ? '.' : *path))
      return false;
    pattern += 1 + pattern_arrow;
    path += 1 + path_arrow;
  }
  return !is_name_part(*path) || !is_name_part(end[-1]);
}

/* A pattern names whole steps anywhere in a path, and covers whatever lies behind them. */
static bool is_ignored(const char *path) {
  for (const char *pattern = tc_worker.ignored_paths, *end; *pattern; pattern = end + !!*end) {
    end = pattern + strcspn(pattern, "\n");
    for (const char *at = path; *at && end > pattern; at++)
      if ((at == path || !is_name_part(at[-1])) && matches_here(pattern, end, at))
        return true;
  }
  return false;
}

static const struct tc_difference *found(void) {
  return tc_worker.walk.differences.items;
}

/* What moves with the fill was never initialised by the old side, and is no difference. */
static bool survives_other_fill(const struct tc_sequence *input, struct tc_trial trial) {
  trial.call = tc_worker.call;
  trial.remembers_fill = true;
  tc_execute(input, &trial);
  trial.remembers_fill = false;
  trial.excuses_fill = true;
  return tc_execute(input, &trial);
}

static bool depends_on_values(enum tc_kind kind) {
  return kind == TC_KIND_RETURN || kind == TC_KIND_STATE || kind == TC_KIND_EXIT ||
         kind == TC_KIND_OUTPUT;
}

static bool still_differs(const struct tc_sequence *input) {
  return !tc_worker.is_stopping && tc_execute(input, &shrinking) &&
         (!depends_on_values(found()->kind) || survives_other_fill(input, shrinking));
}

static struct tc_place place_of(const struct tc_sequence *input, struct tc_trial trial) {
  const struct tc_difference *difference = found();
  size_t in_result = difference->address[TC_NEW] - (uintptr_t)tc_worker.sides[TC_NEW].result;
  if (difference->kind != TC_KIND_CRASH && difference->kind != TC_KIND_HANG) {
    trial.call = tc_worker.call;
    trial.watched_site = difference->site[TC_NEW];
    trial.watched_address = in_result < TC_RESULT_BYTES ? 0 : difference->address[TC_NEW];
    tc_execute(input, &trial);
  }
  return tc_place_in_project(&tc_worker.thread->trace);
}

static void announce(const struct tc_sequence *input, struct tc_trial trial, bool is_final) {
  if (!tc_execute(input, &trial))
    return;
  /* Symbolizing is slow, and the driver takes the place from its replay. */
  struct tc_place place = tc_worker.is_replay ? place_of(input, trial) : (struct tc_place){0};
  if (tc_worker.walk.differences.count > 0)
    tc_announce_finding(found(), input, &place, is_final);
}

static void set_standing(uint32_t key, enum tc_standing standing) {
  tc_walk_put(&tc_worker.walk, &tc_worker.standings, key, standing);
}

/* Some other call may show a private difference to the caller. */
static void look_for_getter(const struct tc_sequence *witness) {
  const struct tc_plan *plan = &__twincall_plan;
  for (size_t i = 0; i < plan->callable_count; i++) {
    struct tc_sequence longer = *witness;
    if (plan->callables[i].flags & TC_HAS_STATE &&
        tc_splice(&longer, NULL, longer.size, 0, (uint16_t[]){tc_code_for(&plan->callables[i]), 0},
                  TC_CALL_HEADER))
      tc_examine(&longer, TC_QUICK);
  }
}

/* Returns whether it is now known. */
static bool pursue(const struct tc_sequence *original, const struct suspect *suspect,
                   enum tc_patience patience) {
  struct tc_sequence input = *original;
  struct tc_trial trial = {.patience = patience == TC_QUICK ? TC_PATIENT : patience,
                           .sought = suspect->key};
  tc_worker.call = suspect->call;
  if (suspect->is_ignored) {
    set_standing(suspect->key, TC_IGNORED_PATH);
    return true;
  }
  if (depends_on_values(suspect->kind) && !survives_other_fill(&input, trial))
    return false;
  set_standing(suspect->key, TC_ANNOUNCED);
  if (!tc_worker.is_replay && patience != TC_BY_THE_CLOCK) {
    announce(&input, trial, false);
    shrinking = (struct tc_trial){.patience = patience, .sought = suspect->key};
    tc_shrink(&input, still_differs);
  }
  announce(&input, trial, true);
  if (suspect->is_private && !tc_worker.is_replay)
    look_for_getter(&input);
  return true;
}

/* A hang is not shrunk: a smaller value might pass the limit on steps, and not the clock's. Waiting
 * for the clock in vain may take a quarter of the search, no more. */
static void pursue_hang(const struct tc_sequence *input, enum tc_patience patience) {
  static uint64_t wasted;
  const uint32_t key = tc_key_of(TC_KIND_HANG, found()->identity, false);
  uint64_t start = tc_processor_time();
  if (patience == TC_BY_THE_CLOCK) {
    set_standing(key, TC_ANNOUNCED);
    tc_announce_finding(found(), input, &(struct tc_place){0}, true);
  } else if (patience == TC_QUICK) {
    tc_examine(input, TC_PATIENT);
  } else if (wasted <= start / 4) {
    tc_examine(input, TC_BY_THE_CLOCK);
    wasted += tc_table_get(&tc_worker.standings, key) ? 0 : tc_processor_time() - start;
  } else {
    tc_count_inconclusive(tc_tally_of_call(),
                          "the new side is far slower than the old on some "
                          "inputs, and there was no time to see whether it ends");
  }
}

void tc_examine(const struct tc_sequence *input, enum tc_patience patience) {
  struct tc_trial trial = {.is_counted = true, .patience = patience};
  /* A note or an ignored path stops the input only until it is known. */
  for (bool again = true; again && tc_execute(input, &trial); trial.is_counted = false) {
    if (found()->kind == TC_KIND_HANG) {
      pursue_hang(input, patience);
      return;
    }
    struct suspect suspects[MOST_AT_ONCE];
    size_t count = tc_min(tc_worker.walk.differences.count, MOST_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      const struct tc_difference *difference = found() + i;
      suspects[i] = (struct suspect){
          tc_key_of(difference->kind, difference->identity, difference->is_private),
          difference->kind, tc_worker.call, is_ignored(difference->path),
          tc_is_note(difference->is_private) && !tc_worker.old_is_undefined};
    }
    again = false;
    for (size_t i = 0; i < count; i++)
      again |= pursue(input, &suspects[i], patience);
  }
}
