#include "options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct tc_options tc_options;

enum value_kind { PATH, COUNT, AMOUNT, SWITCH };

static const struct option {
  const char *key;
  enum value_kind kind;
  size_t offset;
  const char *preset;
  uint64_t least;
  uint64_t most;
} table[] = {
#define FIELD(name) offsetof(struct tc_options, name)
    {"log", PATH, FIELD(log), "", 0, 0},
    {"exitcode", COUNT, FIELD(exit_code), "1", 0, 255},
    {"halt_on_divergence", SWITCH, FIELD(halts), "0", 0, 0},
    {"sample", COUNT, FIELD(sample), "1", 1, INT64_MAX},
    {"skip_unchanged", SWITCH, FIELD(skips_unchanged), "1", 0, 0},
    {"ulps", COUNT, FIELD(tolerance.ulps), "0", 0, INT64_MAX},
    {"rel_tol", AMOUNT, FIELD(tolerance.relative), "0", 0, 0},
    {"abs_tol", AMOUNT, FIELD(tolerance.absolute), "0", 0, 0},
    {"signed_zero", SWITCH, FIELD(tolerance.signed_zero), "0", 0, 0},
    {"old_timeout", AMOUNT, FIELD(old_timeout), "3", 0, 0},
    {"journal_mb", COUNT, FIELD(journal_mb), "1024", 1, 1 << 17},
    {"print_summary", SWITCH, FIELD(prints_summary), "0", 0, 0},
    {"symbolize", SWITCH, FIELD(symbolizes), "1", 0, 0},
    {"driven", SWITCH, FIELD(is_driven), "0", 0, 0},
#undef FIELD
};
enum { OPTION_COUNT = sizeof table / sizeof *table };

/* The program may change its folder before anything is logged. */
static bool set_path(char *path, const char *value) {
  char folder[PATH_MAX] = "";
  if (*value && *value != '/' && !getcwd(folder, sizeof folder))
    return false;
  struct tc_text text = tc_text_in(path, PATH_MAX);
  tc_print(&text, "%s%s%s", folder, *folder ? "/" : "", value);
  return text.length < PATH_MAX - 1;
}

static bool set(struct tc_options *options, const struct option *option, const char *value) {
  void *field = (char *)options + option->offset;
  char *end = NULL;
  errno = 0;
  switch (option->kind) {
  case PATH:
    return set_path(field, value);
  case SWITCH:
    *(bool *)field = !strcmp(value, "1") || !strcmp(value, "true");
    return *(bool *)field || !strcmp(value, "0") || !strcmp(value, "false");
  case COUNT:
    *(uint64_t *)field = strtoull(value, &end, 10);
    return *value && *value != '-' && !*end && !errno && *(uint64_t *)field >= option->least &&
           *(uint64_t *)field <= option->most;
  case AMOUNT:
    *(double *)field = strtod(value, &end);
    return *value && !*end && *(double *)field >= 0 && isfinite(*(double *)field);
  }
  return false;
}

static void explain_value(const struct option *option, const char *value, struct tc_text *error) {
  static const char *const wanted[] = {[PATH] = "a shorter path",
                                       [COUNT] = "a whole number",
                                       [AMOUNT] = "a number that is not negative",
                                       [SWITCH] = "0 or 1"};
  tc_print(error, "%s needs %s", option->key, wanted[option->kind]);
  if (option->kind == COUNT)
    tc_print(error, option->most == INT64_MAX ? " from %lu" : " from %lu to %lu", option->least,
             option->most);
  tc_print(error, ", not '%.80s'", value);
}

static const struct option *option_named(const char *key, size_t length, struct tc_text *error) {
  for (int i = 0; i < OPTION_COUNT; i++)
    if (strlen(table[i].key) == length && strncmp(table[i].key, key, length) == 0)
      return &table[i];
  tc_print(error, "unknown key '%.*s'; the keys are", (int)length, key);
  for (int i = 0; i < OPTION_COUNT; i++)
    tc_print(error, "%s %s", i ? "," : "", table[i].key);
  return NULL;
}

/* Quotes let a value hold a colon, as in the sanitizers' options. Returns what follows it. */
static const char *take_value(const char *text, struct tc_text *value) {
  const char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
  if (closing) {
    tc_print(value, "%.*s", (int)(closing - text - 1), text + 1);
    return closing + 1;
  }
  size_t length = strcspn(text, ":\r\n");
  tc_print(value, "%.*s", (int)length, text);
  return text + length;
}

bool tc_options_parse(struct tc_options *options, const char *text, struct tc_text *error) {
  static const char separators[] = ": \t\r\n";
  for (int i = 0; i < OPTION_COUNT; i++)
    set(options, &table[i], table[i].preset);
  for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
    size_t length = strcspn(text, "=:");
    const struct option *option = option_named(text, length, error);
    if (!option)
      return false;
    if (text[length] != '=') {
      tc_print(error, "%s needs a value, as in %s=...", option->key, option->key);
      return false;
    }
    char buffer[PATH_MAX + 1];
    struct tc_text value = tc_text_in(buffer, sizeof buffer);
    text = take_value(text + length + 1, &value);
    if (!set(options, option, buffer)) {
      explain_value(option, buffer, error);
      return false;
    }
  }
  return true;
}
