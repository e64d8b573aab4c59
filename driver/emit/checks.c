#include "emit/checks.h"

#include "emit/c_text.h"
#include "emit/costs.h"
#include "support/strings.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

Check *checks_add(GPtrArray *checks) {
  Check *check = g_new(Check, 1);
  *check = (Check){.relation = "==", .exit_status = -1};
  g_ptr_array_add(checks, check);
  return check;
}

static const GPtrArray *parameters_of(const Finding *finding) {
  static const GPtrArray none = {0};
  return finding->seen.call ? finding->seen.call->parameters : &none;
}

static bool names_a_parameter(const Finding *finding, const char *code) {
  FOR_EACH (const Parameter *, parameter, parameters_of(finding))
    if (c_text_uses_variable(code, parameter->name))
      return true;
  return false;
}

/* Takes over `condition`. */
static Check *add_condition(GPtrArray *checks, const Finding *finding, char *condition) {
  Check *check = checks_add(checks);
  check->condition = condition;
  check->reads_parameters = names_a_parameter(finding, condition);
  if (finding->seen.place->kind == PLACE_ERRNO)
    check->before = g_strdup("errno = 0;\n");
  return check;
}

/* If `twincall check` allowed for a tolerance, so does the test. */
static char *float_condition(const char *place, const Value *value, const Options *options) {
  long double number = 0;
  size_t size = 0;
  if (!value_as_float(value, &number, &size) || isinf(number))
    return g_strdup_printf("%s == %s", place, value->literal);
  if (isnan(number))
    return g_strdup_printf("isnan(%s)", place);
  double step = size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  double margin = MAX(options->abs_tol,
                      MAX(options->rel_tol, (double)options->ulps * step) * fabs((double)number));
  if (margin > 0)
    return g_strdup_printf("fabs(%s - (%s)) <= %.17g", place, value->literal, margin);
  if (number == 0 && options->signed_zero)
    return g_strdup_printf("%s == 0 && %ssignbit(%s)", place, signbit(number) ? "" : "!", place);
  return g_strdup_printf("%s == %s", place, value->literal);
}

/* Compares with the value's name first, and then with its number, in case no header declares the
 * enumerator. */
static void add_integer_checks(GPtrArray *checks, const Finding *finding, const char *place,
                               const Value *value) {
  if (value->name)
    add_condition(
        checks, finding,
        g_strdup_printf(strchr(value->name, '|') ? "%s == (%s)" : "%s == %s", place, value->name));
  add_condition(checks, finding,
                g_strdup_printf("%s%s == %s", value->kind == VALUE_BYTE ? "(unsigned char)" : "",
                                place, value->literal));
}

/* Addresses vary between runs. So a test asserts which named object the pointer points at, or its
 * string, or that it is not null, or its distance from an argument. */
static void add_pointer_checks(GPtrArray *checks, const Finding *finding, const char *place) {
  const Value *old = finding->seen.values->old;
  const char *string = old->literal;
  if (old->points_at)
    add_condition(checks, finding,
                  g_strdup_printf("(const void *)%s == %s", place, old->points_at));
  if (string && old->is_cut)
    add_condition(
        checks, finding,
        g_strdup_printf("%s && strncmp(%s, %s, sizeof %s - 1) == 0", place, place, string, string));
  else if (string)
    add_condition(checks, finding,
                  g_strdup_printf("%s && strcmp(%s, %s) == 0", place, place, string));
  if (finding->seen.values->new->kind == VALUE_NULL)
    add_condition(checks, finding, g_strdup_printf("%s != NULL", place));
  FOR_EACH (const Parameter *, parameter, parameters_of(finding)) {
    if (parameter->kind != PARAMETER_POINTER)
      continue;
    Check *check = checks_add(checks);
    check->measure = g_strdup_printf("(const char *)%s - (const char *)%s", place, parameter->name);
    check->reads_parameters = true;
  }
}

static void add_value_checks(GPtrArray *checks, const Finding *finding, const Options *options) {
  const char *place = finding->seen.place->expression;
  const Value *old = finding->seen.values->old;
  if (!place)
    return;
  if (old->kind == VALUE_POINTER)
    add_pointer_checks(checks, finding, place);
  else if (old->literal && old->kind == VALUE_FLOAT)
    add_condition(checks, finding, float_condition(place, old, options));
  else if (old->literal)
    add_integer_checks(checks, finding, place, old);
}

static Check *add_contents_check(GPtrArray *checks, const char *descriptor) {
  Check *check = checks_add(checks);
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

static void add_named_file_checks(GPtrArray *checks, const char *file) {
  g_autoptr(GString) name = g_string_new(NULL);
  c_text_append_bytes(name, &(GString){(char *)file, strlen(file), 0}, "");
  g_autofree char *descriptor = g_strdup_printf("open(%s, O_RDONLY)", name->str);
  add_contents_check(checks, descriptor);
  Check *check = checks_add(checks);
  check->helpers = g_strdup(mode_helpers);
  check->measure = g_strdup_printf("mode_of(%s)", name->str);
}

/* It is not known which parameter holds the file, so each one of this kind gets a check. */
static void add_open_file_checks(GPtrArray *checks, const Finding *finding, ParameterKind kind) {
  bool is_about_position = finding->seen.place->kind == PLACE_POSITION;
  bool is_stream = kind == PARAMETER_STREAM;
  FOR_EACH (const Parameter *, parameter, parameters_of(finding)) {
    if (parameter->kind != kind)
      continue;
    const char *variable = parameter->name;
    g_autofree char *descriptor =
        is_stream ? g_strdup_printf("fileno(%s)", variable) : g_strdup(variable);
    Check *check = is_about_position ? checks_add(checks) : add_contents_check(checks, descriptor);
    if (is_about_position)
      check->measure =
          g_strdup_printf(is_stream ? "ftell(%s)" : "lseek(%s, 0, SEEK_CUR)", variable);
    check->reads_parameters = true;
  }
}

static void add_stream_flag_checks(GPtrArray *checks, const Finding *finding) {
  FOR_EACH (const Parameter *, parameter, parameters_of(finding)) {
    for (const char *const *flag = WORDS("feof", "ferror");
         *flag && parameter->kind == PARAMETER_STREAM; flag++) {
      Check *check = checks_add(checks);
      check->measure = g_strdup_printf("!!%s(%s)", *flag, parameter->name);
      check->reads_parameters = true;
    }
  }
}

static void add_file_checks(GPtrArray *checks, const Finding *finding) {
  const FindingPlace *place = finding->seen.place;
  if (place->file && place->kind == PLACE_FILE)
    add_named_file_checks(checks, place->file);
  add_open_file_checks(checks, finding, PARAMETER_STREAM);
  if (place->kind == PLACE_POSITION)
    add_stream_flag_checks(checks, finding);
  add_open_file_checks(checks, finding, PARAMETER_INT);
}

static void add_callback_check(GPtrArray *checks) {
  Check *check = checks_add(checks);
  check->after = g_strdup("expect_bytes(callback_log, callback_log_size);\n");
  check->compares_bytes = true;
}

static Check *add_ending_check(GPtrArray *checks, const Finding *finding, bool may_exit) {
  const Value *old = finding->seen.values->old;
  Check *check = checks_add(checks);
  check->is_about_whole_input = true;
  if (old->kind == VALUE_EXIT && old->literal)
    check->exit_status = (guchar)strtol(old->literal, NULL, 10);
  else if (may_exit)
    check->exit_status = STATUS_OF_RETURN;
  return check;
}

static void add_hang_check(GPtrArray *checks, const Finding *finding, const Options *options) {
  Check *check = add_ending_check(checks, finding, false);
  check->start = g_strdup_printf("alarm(%ld);\n", options->timeout);
  if (finding->seen.values->new->kind != VALUE_MEMORY_LIMIT)
    return;
  check->before =
      g_strdup_printf("struct rlimit memory_limit = {(rlim_t)%ld << 20, (rlim_t)%ld << 20};\n"
                      "setrlimit(RLIMIT_AS, &memory_limit);\nerrno = 0;\n",
                      options->rss_limit_mb, options->rss_limit_mb);
  check->condition = g_strdup("errno != ENOMEM");
}

/* LeakSanitizer cannot tell the sides apart if the old one leaks too, or if the caller still points
 * at the block. So a second check counts the blocks that were allocated and not freed. */
static void add_leak_checks(GPtrArray *checks) {
  Check *lost = checks_add(checks);
  lost->helpers = g_strdup(lost_helpers);
  lost->after = g_strdup("wipe_stack();\n");
  lost->condition = g_strdup("!__lsan_do_recoverable_leak_check()");
  lost->needs_sanitizers = lost->is_about_whole_input = true;
  Check *count = checks_add(checks);
  count->helpers = g_strdup(block_helpers);
  count->before =
      g_strdup("__sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);\n");
  count->measure = g_strdup("blocks_gained");
  count->relation = "<=";
  count->needs_sanitizers = count->is_about_whole_input = true;
}

static void add_invariant_check(GPtrArray *checks, const Finding *finding) {
  if (finding->seen.place->expression)
    add_condition(checks, finding, g_strdup(finding->seen.place->expression))->is_for_new_side =
        finding->seen.values->old->kind == VALUE_ABSENT;
}

static void add_checks_of_place(GPtrArray *checks, const Finding *finding, const Options *options) {
  switch (finding->seen.place->kind) {
  case PLACE_VALUE:
  case PLACE_ERRNO:
    add_value_checks(checks, finding, options);
    break;
  case PLACE_STDOUT:
    add_stream_check(checks, STDOUT_FILENO);
    break;
  case PLACE_STDERR:
    add_stream_check(checks, STDERR_FILENO);
    break;
  case PLACE_CALLBACK:
    if (!finding->seen.launch) /* a test's own callbacks keep no log */
      add_callback_check(checks);
    break;
  case PLACE_FILE:
  case PLACE_POSITION:
    add_file_checks(checks, finding);
    break;
  case PLACE_INVARIANT:
    add_invariant_check(checks, finding);
    break;
  case PLACE_OTHER:
    if (finding->kind == FINDING_STATE)
      costs_add_held_lock_check(checks);
    break;
  }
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
  else if (finding->kind == FINDING_SLOW)
    costs_add_step_check(checks);
  else if (finding->kind == FINDING_RACE)
    costs_add_race_checks(checks, finding);
  else
    add_checks_of_place(checks, finding, options);
  return checks;
}
