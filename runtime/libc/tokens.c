/* Functions that cut a string in place. */
#include "record.h"

static char *skip_set(char *text, const char *set) {
  return text + (tc_checks_reads() ? tc_model_strspn(text, set) : strspn(text, set));
}

static char *find_set(char *text, const char *set) {
  return text + (tc_checks_reads() ? tc_model_strcspn(text, set) : strcspn(text, set));
}

/* Cuts the next token, announcing the cut, and moves *rest past it. */
static char *next_token(char **rest, const char *separators) {
  char *token = skip_set(*rest, separators);
  char *end = find_set(token, separators);
  *rest = *end ? end + 1 : end;
  if (*end)
    tc_deliver(end, "", 1);
  return end == token ? NULL : token;
}

char *tc_model_strtok_r(char *text, const char *separators, char **saved) {
  if (!text)
    tc_will_read(saved, sizeof *saved);
  char *rest = text ? text : *saved;
  char *token = next_token(&rest, separators);
  tc_deliver(saved, &rest, sizeof rest);
  return token;
}

char *tc_model_strsep(char **saved, const char *separators) {
  tc_will_read(saved, sizeof *saved);
  char *token = *saved;
  if (!token)
    return NULL;
  char *end = find_set(token, separators);
  char *rest = *end ? end + 1 : NULL;
  if (rest)
    tc_deliver(end, "", 1);
  tc_deliver(saved, &rest, sizeof rest);
  return token;
}

/* The position that strtok keeps. The live side moves the real one; replays move only ours. */
struct tokenizer {
  struct position {
    char *rest; /* NULL until it is known */
    bool has_restarted;
  } runs[TC_RUN_COUNT];
};

static void rewind_tokenizer(void *entry) {
  struct tokenizer *tokenizer = entry;
  tokenizer->runs[TC_LAST_REPLAY] = tokenizer->runs[TC_AT_START];
}

/* Only the caller's sequence is compared. One that the call began may lie in its dead stack, and
 * to give it up for strtok_r is a refactor. */
static void compare_tokenizer(void *entry, const struct tc_comparison *comparison) {
  const struct tokenizer *tokenizer = entry;
  const struct position *old = &tokenizer->runs[TC_LAST_REPLAY];
  const struct position *new = &tokenizer->runs[TC_LIVE_RUN];
  if (old->has_restarted || new->has_restarted || old->rest == new->rest)
    return;
  const char *start = tokenizer->runs[TC_AT_START].rest;
  char values[2][48];
  snprintf(values[0], sizeof values[0], "advanced by %td bytes", old->rest - start);
  snprintf(values[1], sizeof values[1], "advanced by %td bytes", new->rest - start);
  tc_report_state(comparison, "strtok()", values[0], values[1]);
}

static const struct tc_entry_kind tokenizer_kind = {
    .size = sizeof(struct tokenizer), .rewind = rewind_tokenizer, .compare = compare_tokenizer};

/* Given an empty string, strtok stays at its start. */
static void set_real_position(char *rest) {
  volatile char *first = rest;
  char saved = *first;
  if (saved)
    *first = '\0';
  (void)strtok(rest, "");
  if (saved)
    *first = saved;
}

/* With no separators, the next token is all that is left. */
static char *real_position(void) {
  static char exhausted[1];
  char *rest = strtok(NULL, "");
  if (!rest)
    return exhausted;
  set_real_position(rest);
  return rest;
}

static void find_callers_position(struct tokenizer *tokenizer) {
  if (tokenizer->runs[TC_LIVE_RUN].has_restarted)
    tc_give_up("calls strtok to go on with a string that the new revision abandons");
  char *rest = real_position();
  for (int run = 0; run < TC_RUN_COUNT; run++)
    tokenizer->runs[run].rest = rest;
}

char *tc_model_strtok(char *text, const char *separators) {
  struct tokenizer *tokenizer = tc_entry(&tokenizer_kind, NULL, 0);
  if (!tokenizer)
    return strtok(text, separators);
  struct position *run = &tokenizer->runs[tc_this_run()];
  if (text) {
    run->rest = text;
    run->has_restarted = true;
  } else if (!run->rest) {
    find_callers_position(tokenizer);
  }
  char *token = next_token(&run->rest, separators);
  if (!tc_replaying())
    set_real_position(run->rest);
  return token;
}

/* Both functions write at most one terminator, over a slash. A constant with none to cut is a
 * valid argument, so a trial on a copy finds the place. */
static char *cut_path(char *(*function)(char *), char *path) {
  size_t size = path ? tc_string_length(path) + 1 : 0;
  char *copy = size ? tc_workspace(size) : NULL;
  if (copy) {
    function(memcpy(copy, path, size));
    for (size_t i = 0; i < size; i++)
      if (copy[i] != path[i])
        tc_will_write(&path[i], 1);
  }
  return function(path);
}

char *tc_model_dirname(char *path) {
  return cut_path(dirname, path);
}

char *tc_model___xpg_basename(char *path) {
  return cut_path(__xpg_basename, path);
}
