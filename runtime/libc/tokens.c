/* Functions that cut a string in place. */
#include "record.h"

#include <link.h>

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

struct segment {
  uintptr_t member; /* an address inside it */
  char **words;
  size_t count;
};

static int find_segment(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  struct segment *segment = context;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + header->p_vaddr;
    if (header->p_type == PT_LOAD && segment->member - start < header->p_memsz) {
      segment->words = (char **)(start & -sizeof(char *));
      segment->count = header->p_memsz / sizeof(char *);
    }
  }
  return segment->words != NULL;
}

/* libc does not name the variable in which strtok keeps its position, and to ask strtok for it
 * would follow a pointer that may be null or stale. It is the word of libc's data that strtok sets
 * to a marker of ours. */
static char **locate_real_position(void) {
  static char marker[1];
  struct segment data = {.member = (uintptr_t)localeconv()};
  dl_iterate_phdr(find_segment, &data);
  char **before = data.words ? tc_scratch(data.count * sizeof *before) : NULL;
  if (!before)
    return NULL;
  for (size_t i = 0; i < data.count; i++)
    before[i] = ((char *volatile *)data.words)[i];
  (void)strtok(marker, "");
  for (size_t i = 0; i < data.count; i++)
    if (data.words[i] == marker) {
      data.words[i] = before[i];
      return &data.words[i];
    }
  return NULL;
}

static char **real_position(void) {
  static char **variable;
  if (!variable)
    variable = locate_real_position();
  if (!variable)
    tc_give_up("calls strtok, whose position cannot be found in this libc");
  return variable;
}

/* Where the latest call that began a sequence of its own left off. */
static const char *left_by_call;

/* The string may be gone, so the kernel does the reading. */
static bool is_callers_sequence(char *rest) {
  char next = '\0';
  int saved_errno = errno;
  if (rest && rest != left_by_call)
    process_vm_readv(getpid(), &(struct iovec){&next, 1}, 1, &(struct iovec){rest, 1}, 1, 0);
  errno = saved_errno;
  return next != '\0';
}

/* The live side moves the real position as well as its own; replays move only theirs. */
struct tokenizer {
  bool is_known;
  bool interrupts_caller;
  struct position {
    char *rest;
    bool has_restarted;
  } runs[TC_RUN_COUNT];
};

static void rewind_tokenizer(void *entry) {
  struct tokenizer *tokenizer = entry;
  tokenizer->runs[TC_LAST_REPLAY] = tokenizer->runs[TC_AT_START];
}

/* Only the caller's sequence is compared. If the old side ends it, the caller cannot have been
 * relying on it, and a move to strtok_r is a refactor. */
static void compare_tokenizer(void *entry, const struct tc_comparison *comparison) {
  const struct tokenizer *tokenizer = entry;
  const struct position *old = &tokenizer->runs[TC_LAST_REPLAY];
  const struct position *new = &tokenizer->runs[TC_LIVE_RUN];
  if (old->has_restarted || old->rest == new->rest ||
      (new->has_restarted && !tokenizer->interrupts_caller))
    return;
  const char *start = tokenizer->runs[TC_AT_START].rest;
  char old_value[64];
  char new_value[64] = "in another string";
  snprintf(old_value, sizeof old_value, "%td bytes further in the caller's string",
           old->rest - start);
  if (!new->has_restarted)
    snprintf(new_value, sizeof new_value, "%td bytes further in the caller's string",
             new->rest - start);
  tc_report_state(comparison, "strtok()", old_value, new_value);
}

static const struct tc_entry_kind tokenizer_kind = {
    .size = sizeof(struct tokenizer), .rewind = rewind_tokenizer, .compare = compare_tokenizer};

/* Between calls there is no caller with a sequence of its own, so nothing is compared. */
static char *next_token_apart(char *text, const char *separators) {
  static const struct tc_entry_kind kind = {.size = sizeof(char *)};
  char **rest = tc_entry(&kind, NULL, 0);
  if (text)
    *rest = text;
  return next_token(rest, separators);
}

char *tc_model_strtok(char *text, const char *separators) {
  if (tc_replaying_apart())
    return next_token_apart(text, separators);
  tc_synchronise("strtok");
  struct tokenizer *tokenizer = tc_entry(&tokenizer_kind, NULL, 0);
  char **real = tokenizer ? real_position() : NULL;
  if (!real)
    return strtok(text, separators);
  for (int run = 0; !tokenizer->is_known && run < TC_RUN_COUNT; run++)
    tokenizer->runs[run].rest = *real;
  tokenizer->is_known = true;
  struct position *position = &tokenizer->runs[tc_this_run()];
  if (text && !position->has_restarted && !tc_replaying())
    tokenizer->interrupts_caller = is_callers_sequence(position->rest);
  if (text)
    *position = (struct position){text, true};
  char *token = next_token(&position->rest, separators);
  if (!tc_replaying()) {
    *real = position->rest;
    left_by_call = position->has_restarted ? position->rest : NULL;
  }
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
