/* Prints a launch as shell commands. Its case and amendments, which have none, go in # comments. */
#include "launch.h"

#include <string.h>

static bool is_printable(uint8_t byte) {
  return byte >= ' ' && byte <= '~';
}

static bool is_plain(uint8_t byte) {
  return (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') ||
         (byte && strchr("_-+=.,/:@%", byte));
}

static bool are_all(bool (*test)(uint8_t), struct tc_input bytes) {
  for (size_t i = 0; i < bytes.size; i++)
    if (!test(bytes.bytes[i]))
      return false;
  return true;
}

/* Uses only escapes that both printf(1) and the shell's $'...' understand. */
static void print_escaped(struct tc_text *text, struct tc_input bytes, bool is_format) {
  for (size_t i = 0; i < bytes.size; i++) {
    const uint8_t byte = bytes.bytes[i];
    if (byte == '\n' || byte == '\t')
      tc_print(text, byte == '\n' ? "\\n" : "\\t");
    else if (byte == '\\' || (is_format && byte == '%'))
      tc_print(text, "%c%c", byte, byte);
    else if (!is_printable(byte) || byte == '\'' || (is_format && i == 0 && byte == '-'))
      tc_print(text, "\\%03o", byte);
    else
      tc_print(text, "%c", byte);
  }
}

static void print_word(struct tc_text *text, struct tc_input word) {
  if (word.size > 0 && are_all(is_plain, word)) {
    tc_print(text, "%.*s", (int)word.size, word.bytes);
  } else if (are_all(is_printable, word) && !memchr(word.bytes, '\'', word.size)) {
    tc_print(text, "'%.*s'", (int)word.size, word.bytes);
  } else {
    tc_print(text, "$'");
    print_escaped(text, word, false);
    tc_print(text, "'");
  }
}

static void print_name(struct tc_text *text, const char *before, const char *name) {
  tc_print(text, "%s", before);
  print_word(text, (struct tc_input){(const uint8_t *)name, strlen(name)});
}

static void print_printf(struct tc_text *text, struct tc_input bytes) {
  tc_print(text, "printf '");
  print_escaped(text, bytes, true);
  tc_print(text, "'");
}

static void print_files(struct tc_text *text, const struct tc_launch *launch) {
  for (const struct tc_detail *at = launch->details; at < launch->details + launch->count; at++) {
    if (at->kind != TC_FILE && at->kind != TC_DATA)
      continue;
    print_printf(text, at->value);
    print_name(text, " > ", at->kind == TC_DATA ? "input" : at->name);
    tc_print(text, "\n");
  }
}

static void print_command(struct tc_text *text, const struct tc_launch *launch) {
  const struct tc_detail *const end = launch->details + launch->count;
  if (tc_detail_of(launch, TC_STDIN)) {
    print_printf(text, tc_detail_of(launch, TC_STDIN)->value);
    tc_print(text, " | ");
  }
  for (const struct tc_detail *at = launch->details; at < end; at++) {
    if (at->kind == TC_VARIABLE) {
      print_name(text, at == tc_detail_of(launch, TC_VARIABLE) ? "env " : "", at->name);
      tc_print(text, "=");
      print_word(text, at->value);
      tc_print(text, " ");
    }
  }
  print_name(text, "./", tc_name_of_executable(launch->executable));
  for (const struct tc_detail *at = launch->details; at < end; at++) {
    if (at->kind == TC_ARGUMENT) {
      tc_print(text, " ");
      print_word(text, at->value);
    }
  }
  tc_print(text, "%s", tc_detail_of(launch, TC_DATA) ? " input" : "");
}

static void print_call(struct tc_text *text, const char *site, uint32_t occurrence,
                       const char *function) {
  print_name(text, "\n# at ", site);
  tc_print(text, ", call %u of %s ", occurrence, function);
}

static void print_amendments(struct tc_text *text, const struct tc_launch *launch,
                             const struct tc_headway *headway) {
  for (size_t i = 0; i < launch->count; i++) {
    const struct tc_detail *detail = &launch->details[i];
    const struct tc_amended *amended = &headway->amended[i];
    if (!amended->callable)
      continue;
    print_call(text, amended->site, detail->occurrence, detail->name);
    tc_print(text, "gets %s = ", detail->parameter);
    if (tc_type_of(tc_amended_parameter(amended, detail))->kind == TC_POINTER) {
      tc_print_quoted(text, detail->value.bytes, detail->value.size);
      tc_print(text, " (%zu byte%s)", detail->value.size, detail->value.size == 1 ? "" : "s");
    } else {
      print_word(text, detail->value);
    }
  }
}

void tc_print_launch(const struct tc_sides *sides, struct tc_text *text, struct tc_input input) {
  static const char *const kinds[] = {[TC_TOOL] = "# the program ",
                                      [TC_TEST] = "# the test ",
                                      [TC_FOUND_HARNESS] = "# the harness "};
  const struct tc_headway *headway = &tc_launch_state()->headway[TC_NEW];
  struct tc_launch launch;
  tc_decode_launch(input, &launch);
  print_name(text, kinds[launch.executable->kind], launch.executable->file);
  if (tc_detail_of(&launch, TC_CASE))
    print_name(text, ", with only its case ", tc_detail_of(&launch, TC_CASE)->name);
  tc_print(text, "\n");
  print_files(text, &launch);
  print_command(text, &launch);
  print_amendments(text, &launch, headway);
  if (sides->callable != sides->harness && headway->site) {
    print_call(text, headway->site, headway->occurrence, sides->callable->name);
    tc_print(text, "differs");
  }
}
