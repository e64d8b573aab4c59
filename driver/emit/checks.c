#include "emit/checks.h"

#include "emit/c_text.h"
#include "support/strings.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static const char capture_helpers[] =
    "static FILE *captured;\n"
    "static int real_descriptor;\n"
    "\n"
    "static void check_captured(void) {\n"
    "  fflush(NULL);\n"
    "  dup2(real_descriptor, WATCHED_DESCRIPTOR);\n"
    "  expect_contents(fileno(captured));\n"
    "  _Exit(0);\n"
    "}\n"
    "\n"
    "/* The check waits for the end of the program, since the call may exit. */\n"
    "static void capture_output(void) {\n"
    "  fflush(NULL);\n"
    "  captured = fopen(\".captured-output\", \"w+\");\n"
    "  remove(\".captured-output\");\n"
    "  real_descriptor = dup(WATCHED_DESCRIPTOR);\n"
    "  EXPECT(captured && dup2(fileno(captured), WATCHED_DESCRIPTOR) >= 0);\n"
    "  atexit(check_captured);\n"
    "}\n";

static const char contents_helpers[] =
    "static void expect_contents(int descriptor) {\n"
    "  static char contents[1 << 20];\n"
    "  char name[32];\n"
    "  fflush(NULL);\n"
    "  snprintf(name, sizeof name, \"/proc/self/fd/%d\", descriptor);\n"
    "  FILE *file = fopen(name, \"rb\");\n"
    "  EXPECT(file != NULL);\n"
    "  expect_bytes(contents, fread(contents, 1, sizeof contents, file));\n"
    "}\n";

static const char mode_helpers[] =
    "static long mode_of(const char *name) {\n"
    "  struct stat status;\n"
    "  return lstat(name, &status) == 0 ? (long)status.st_mode : 0;\n"
    "}\n";

static const char block_helpers[] =
    "FROM_SANITIZER int __sanitizer_install_malloc_and_free_hooks(\n"
    "    void (*)(const volatile void *, size_t), void (*)(const volatile void *));\n"
    "\n"
    "static long blocks_gained;\n"
    "\n"
    "static void count_malloc(const volatile void *block, size_t size) {\n"
    "  (void)size;\n"
    "  blocks_gained += block != NULL;\n"
    "}\n"
    "\n"
    "static void count_free(const volatile void *block) {\n"
    "  blocks_gained -= block != NULL;\n"
    "}\n";

static const char lost_helpers[] =
    "FROM_SANITIZER int __lsan_do_recoverable_leak_check(void);\n"
    "\n"
    "/* A pointer that was left on the dead stack would keep its block from counting as lost. */\n"
    "static void wipe_stack(void) {\n"
    "  volatile char room[1 << 16];\n"
    "  for (size_t i = 0; i < sizeof room; i++)\n"
    "    room[i] = 0;\n"
    "}\n";

static void check_free(void *data) {
  Check *check = data;
  g_free(check->helpers);
  g_free(check->start);
  g_free(check->before);
  g_free(check->after);
  g_free(check->condition);
  g_free(check->measure);
  g_free(check);
}

static Check *add(GPtrArray *checks) {
  Check *check = g_new(Check, 1);
  *check = (Check){.exit_status = -1};
  g_ptr_array_add(checks, check);
  return check;
}

static const GPtrArray *parameters_of(const Finding *finding) {
  static const GPtrArray none = {0};
  return finding->seen.call ? finding->seen.call->parameters : &none;
}

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, 0, 0);
}

/* The first group of a pattern, or NULL. */
static char *extract(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool names_a_parameter(const Finding *finding, const char *code) {
  FOR_EACH (const Parameter *, parameter, parameters_of(finding))
    if (c_text_uses_variable(code, parameter->name))
      return true;
  return false;
}

/* Takes over `condition`. */
static void add_condition(GPtrArray *checks, const Finding *finding, char *condition) {
  Check *check = add(checks);
  check->condition = condition;
  check->reads_parameters = names_a_parameter(finding, condition);
}

/* A check that allowed for a tolerance allows for it in its test. */
static char *float_condition(const char *path, const char *digits, const char *exact,
                             const Options *options) {
  long double value = strtold(exact, NULL);
  const char *suffix = (double)value != value ? "L" : strtod(digits, NULL) != value ? "f" : "";
  const char *point = strpbrk(digits, ".e") ? "" : ".0";
  double step = (float)value == value && *suffix == 'f' ? FLT_EPSILON : DBL_EPSILON;
  double margin = MAX(options->abs_tol,
                      MAX(options->rel_tol, (double)options->ulps * step) * ABS((double)value));
  if (margin > 0)
    return g_strdup_printf("fabs(%s - (%s%s%s)) <= %.17g", path, digits, point, suffix, margin);
  if (value == 0 && options->signed_zero)
    return g_strdup_printf("%s == 0 && %ssignbit(%s)", path, *digits == '-' ? "" : "!", path);
  return g_strdup_printf("%s == %s%s%s", path, digits, point, suffix);
}

static char *scalar_condition(const char *path, const char *value, const Options *options) {
  g_autofree char *digits = extract("^([-+.e0-9]+) \\(-?0x", value);
  if (digits)
    return float_condition(path, digits, strchr(value, '(') + 1, options);
  if (matches("^-?nan$", value))
    return g_strdup_printf("isnan(%s)", path);
  if (matches("^-?inf$", value))
    return g_strdup_printf("%s == %sINFINITY", path, *value == '-' ? "-" : "");
  if (g_str_equal(value, "-9223372036854775808"))
    return g_strdup_printf("%s == INT64_MIN", path);
  if (matches("^\\d{19,}$", value))
    return g_strdup_printf("%s == %su", path, value);
  if (matches("^(-?\\d+|[A-Za-z_]\\w*|'\\\\?.'|0x[0-9a-f]{2})$", value))
    return g_strdup_printf(*value == '0' && value[1] ? "(unsigned char)%s == %s" : "%s == %s", path,
                           value);
  g_autofree char *number = extract("^(-?\\d+) \\(", value); /* errno comes with its name */
  return number ? g_strdup_printf("%s == %s", path, number) : NULL;
}

static const char quoted_pattern[] = "(\"(?:[^\"\\\\]|\\\\.)*\")";

static void add_pointer_checks(GPtrArray *checks, const Finding *finding) {
  const char *path = finding->seen.path;
  const char *old_value = finding->seen.old;
  g_autofree char *string = *old_value == '"' ? extract(quoted_pattern, old_value) : NULL;
  g_autofree char *place =
      extract("(?:^| at )((?:\\(char \\*\\))?&?[A-Za-z_][\\w.]*(?: \\+ \\d+)?)$", old_value);
  if (place)
    add_condition(checks, finding, g_strdup_printf("(const void *)%s == %s", path, place));
  if (string && g_str_has_prefix(old_value + strlen(string), "..."))
    add_condition(
        checks, finding,
        g_strdup_printf("%s && strncmp(%s, %s, sizeof %s - 1) == 0", path, path, string, string));
  else if (string)
    add_condition(checks, finding,
                  g_strdup_printf("%s && strcmp(%s, %s) == 0", path, path, string));
  if (g_str_equal(finding->seen.new, "NULL"))
    add_condition(checks, finding, g_strdup_printf("%s != NULL", path));
  FOR_EACH (const Parameter *, parameter, parameters_of(finding)) {
    if (!g_str_has_suffix(parameter->type, "*"))
      continue;
    Check *check = add(checks);
    check->measure =
        g_strdup_printf("(const char *)%s - (const char *)%s ==", path, parameter->name);
    check->reads_parameters = true;
  }
}

static void add_value_checks(GPtrArray *checks, const Finding *finding, const Options *options) {
  const char *path = finding->seen.path;
  g_autofree char *letter = extract("^('\\\\?.'|-?\\d+) in ", finding->seen.old); /* of a string */
  char *condition = scalar_condition(path, letter ? letter : finding->seen.old, options);
  if (condition)
    add_condition(checks, finding, condition);
  if (condition && g_str_equal(path, "errno"))
    ((Check *)checks->pdata[checks->len - 1])->before = g_strdup("errno = 0;\n");
  if (!condition)
    add_pointer_checks(checks, finding);
}

static Check *add_contents_check(GPtrArray *checks, const char *descriptor) {
  Check *check = add(checks);
  check->helpers = g_strdup(contents_helpers);
  check->after = descriptor ? g_strdup_printf("expect_contents(%s);\n", descriptor) : NULL;
  check->compares_bytes = true;
  return check;
}

static void add_stream_check(GPtrArray *checks, int descriptor) {
  Check *check = add_contents_check(checks, NULL);
  g_free(check->helpers);
  check->helpers = g_strdup_printf("%s\nenum { WATCHED_DESCRIPTOR = %d };\n%s", contents_helpers,
                                   descriptor, capture_helpers);
  check->before = g_strdup("capture_output();\n");
}

static void add_file_checks(GPtrArray *checks, const Finding *finding, bool is_about_position) {
  g_autofree char *name = extract(quoted_pattern, finding->seen.path);
  if (name && !is_about_position) {
    g_autofree char *descriptor = g_strdup_printf("open(%s, O_RDONLY)", name);
    add_contents_check(checks, descriptor);
    Check *check = add(checks);
    check->helpers = g_strdup(mode_helpers);
    check->measure = g_strdup_printf("mode_of(%s) ==", name);
  }
  FOR_EACH (const Parameter *, parameter, parameters_of(finding)) {
    const char *variable = parameter->name;
    bool is_stream = strstr(parameter->type, "FILE") != NULL;
    if (!is_stream && !matches("fd|desc|file", variable))
      continue;
    g_autofree char *descriptor =
        is_stream ? g_strdup_printf("fileno(%s)", variable) : g_strdup(variable);
    Check *check = is_about_position ? add(checks) : add_contents_check(checks, descriptor);
    if (is_about_position)
      check->measure =
          g_strdup_printf(is_stream ? "ftell(%s) ==" : "lseek(%s, 0, SEEK_CUR) ==", variable);
    check->reads_parameters = true;
  }
}

static void add_output_checks(GPtrArray *checks, const Finding *finding) {
  const char *path = finding->seen.path;
  if (g_str_equal(path, "stdout") || g_str_equal(path, "stderr")) {
    add_stream_check(checks, g_str_equal(path, "stdout") ? 1 : 2);
  } else if (g_str_has_prefix(path, "callback")) {
    Check *check = add(checks);
    check->after = g_strdup("expect_bytes(callback_log, callback_log_size);\n");
    check->compares_bytes = true;
  } else {
    add_file_checks(checks, finding, false);
  }
}

static Check *add_ending_check(GPtrArray *checks, const Finding *finding, bool may_exit) {
  g_autofree char *status = extract("^_?(?:[eE]|quick_e)xit\\((-?\\d+)\\)", finding->seen.old);
  Check *check = add(checks);
  check->is_about_whole_input = true;
  if (status || may_exit)
    check->exit_status = status ? (guchar)strtol(status, NULL, 10) : STATUS_OF_RETURN;
  return check;
}

static void add_hang_check(GPtrArray *checks, const Finding *finding, const Options *options) {
  Check *check = add_ending_check(checks, finding, false);
  check->start = g_strdup_printf("alarm(%ld);\n", options->timeout);
  if (!strstr(finding->seen.new, "memory"))
    return;
  check->before =
      g_strdup_printf("struct rlimit memory_limit = {(rlim_t)%ld << 20, (rlim_t)%ld << 20};\n"
                      "setrlimit(RLIMIT_AS, &memory_limit);\nerrno = 0;\n",
                      options->rss_limit_mb, options->rss_limit_mb);
  check->condition = g_strdup("errno != ENOMEM");
}

/* LeakSanitizer cannot tell the sides apart if the old one leaks too, or if the caller still points
 * at the block. Counting the blocks is a second way that can. */
static void add_leak_checks(GPtrArray *checks) {
  Check *lost = add(checks);
  lost->helpers = g_strdup(lost_helpers);
  lost->after = g_strdup("wipe_stack();\n");
  lost->condition = g_strdup("!__lsan_do_recoverable_leak_check()");
  lost->needs_sanitizers = lost->is_about_whole_input = true;
  Check *count = add(checks);
  count->helpers = g_strdup(block_helpers);
  count->before =
      g_strdup("__sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);\n");
  count->measure = g_strdup("blocks_gained <=");
  count->needs_sanitizers = count->is_about_whole_input = true;
}

static void add_invariant_checks(GPtrArray *checks, const Finding *finding) {
  const char *path = finding->seen.path;
  add_condition(checks, finding, g_strconcat(path, strchr(path, '(') ? "" : "()", NULL));
  ((Check *)checks->pdata[0])->is_for_new_side = g_str_equal(finding->seen.old, "absent");
}

GPtrArray *checks_for(const Finding *finding, const Options *options) {
  GPtrArray *checks = g_ptr_array_new_with_free_func(check_free);
  if (finding->kind == FINDING_CRASH)
    add_ending_check(checks, finding, false)->needs_sanitizers = true;
  else if (finding->kind == FINDING_EXIT)
    add_ending_check(checks, finding, true);
  else if (finding->kind == FINDING_HANG)
    add_hang_check(checks, finding, options);
  else if (finding->kind == FINDING_LEAK)
    add_leak_checks(checks);
  else if (finding->kind == FINDING_INVARIANT)
    add_invariant_checks(checks, finding);
  else if (finding->kind == FINDING_OUTPUT)
    add_output_checks(checks, finding);
  else if (strstr(finding->seen.path, "position of"))
    add_file_checks(checks, finding, true);
  else
    add_value_checks(checks, finding, options);
  return checks;
}
