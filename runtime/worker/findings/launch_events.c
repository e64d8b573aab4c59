/* The launch that has just run, as data from which the driver can write a plain test. */
#include "launch_events.h"
#include "worker/trial/launch.h"

#include <limits.h>
#include <string.h>

static void print_text(struct tc_text *line, const char *key, const char *text) {
  tc_print(line, ",\"%s\":", key);
  tc_print_json(line, text);
}

static void print_file_of(struct tc_text *line, const char *site) {
  char file[PATH_MAX];
  struct tc_text text = tc_text_in(file, sizeof file);
  tc_print(&text, "%.*s", (int)(strrchr(site, ':') - site), site);
  print_text(line, "caller", file);
}

static void print_amended_call(struct tc_text *line, const struct tc_amended *amended,
                               const struct tc_detail *detail) {
  const struct tc_type *signature = amended->callable->side[TC_NEW].signature;
  const struct tc_member *parameter = tc_amended_parameter(amended, detail);
  print_text(line, "parameter", detail->parameter);
  if (parameter->length)
    print_text(line, "length", tc_name_at(&tc_members_of(signature)[parameter->length - 1].name));
  print_file_of(line, amended->site);
  tc_print(line, ",\"call\":{");
  tc_print_signature_json(line, signature, amended->occurrence_in_case);
  tc_print(line, "}");
}

static void print_details(struct tc_text *line, const struct tc_launch_state *state) {
  static const char *const kinds[TC_DETAIL_KINDS] = {
      [TC_ARGUMENT] = "argument",  [TC_VARIABLE] = "variable", [TC_FILE] = "file",
      [TC_STDIN] = "stdin",        [TC_DATA] = "data",         [TC_CASE] = "case",
      [TC_AMENDMENT] = "amendment"};
  const char *separator = "";
  tc_print(line, ",\"details\":[");
  for (size_t i = 0; i < state->launch.count; i++) {
    const struct tc_detail *detail = &state->launch.details[i];
    const struct tc_amended *amended = &state->headway[TC_NEW].amended[i];
    if (detail->kind == TC_AMENDMENT && !amended->callable)
      continue;
    tc_print(line, "%s{\"kind\":\"%s\",\"bytes\":\"", separator, kinds[detail->kind]);
    tc_print_hex(line, detail->value);
    tc_print(line, "\"");
    print_text(line, "name", detail->name);
    if (amended->callable)
      print_amended_call(line, amended, detail);
    tc_print(line, "}");
    separator = ",";
  }
  tc_print(line, "]");
}

void tc_print_launch_json(const struct tc_sides *sides, struct tc_text *line,
                          struct tc_input input) {
  static const char *const kinds[] = {
      [TC_TOOL] = "tool", [TC_TEST] = "test", [TC_FOUND_HARNESS] = "harness"};
  struct tc_launch_state *state = tc_launch_state();
  const struct tc_headway *headway = &state->headway[TC_NEW];
  tc_decode_launch(input, &state->launch);
  tc_print(line, ",\"launch\":{\"kind\":\"%s\"", kinds[state->launch.executable->kind]);
  print_text(line, "file", state->launch.executable->file);
  print_text(line, "name", tc_name_of_executable(state->launch.executable));
  if (sides->callable != sides->harness && headway->site) {
    print_file_of(line, headway->site);
    tc_print(line, ",\"occurrence\":%u", headway->occurrence_in_case);
  }
  print_details(line, state);
  tc_print(line, "}");
}
