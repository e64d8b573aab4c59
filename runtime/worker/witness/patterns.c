/* Prints a pattern or another long value as an array, and the statements that fill it. */
#include "printing.h"

static void print_run(struct tc_text *text, const char *name, size_t at, const struct tc_run *run) {
  const bool is_loop = run->count > 1 && run->size > 1;
  const bool is_fill = run->count > 1 && run->size == 1;
  if (is_loop)
    tc_print(text, "for (size_t at = %zu; at < %zu; at += %zu)\n  ", at,
             at + run->count * run->size, run->size);
  tc_print(text, "%s(%s", is_fill ? "memset" : "memcpy", name);
  if (is_loop)
    tc_print(text, " + at");
  else if (at > 0)
    tc_print(text, " + %zu", at);
  tc_print(text, ", ");
  const uint8_t byte = *run->bytes;
  if (!is_fill)
    tc_print_quoted(text, run->bytes, run->size);
  else
    tc_print(text, byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\' ? "'%c'" : "0x%02x",
             byte);
  tc_print(text, ", %zu);\n", is_fill ? run->count : run->size);
}

void tc_declare_pattern(struct tc_text *text, const struct tc_value *value, const char *name) {
  const struct tc_pattern *pattern = value->pattern;
  tc_print(text, "static ");
  tc_print_type(text, value->kind == TC_ADDRESS ? tc_target_of(value->type) : NULL);
  tc_print(text, " %s[%zu];\n", name, tc_max(value->capacity, value->count));
  for (size_t i = 0, at = 0; i < pattern->run_count; i++) {
    print_run(text, name, at, &pattern->runs[i]);
    at += pattern->runs[i].size * pattern->runs[i].count;
  }
}

void tc_declare_long_array(struct tc_caller *caller, struct tc_text *text,
                           const struct tc_decoded *decoded, uint32_t index, const char *name) {
  const struct tc_value *value = &decoded->arguments.parts[index];
  const bool counts = tc_elements_count(decoded, index);
  tc_print(text, "static ");
  tc_print_type(text, tc_target_of(value->type));
  tc_print(text, " %s[%zu]%s", name, value->capacity, value->count ? " = " : "");
  if (value->count)
    tc_print_elements(caller, text, value);
  tc_print(text, ";\n");
  if (!counts && value->count == 0)
    return;
  tc_print(text, "for (long at = %zu; at < %zu; at++)\n  %s[at] = ", value->count, value->capacity,
           name);
  if (counts)
    tc_print(text, decoded->tail.counting < 0 ? "-at;\n" : "at;\n");
  else
    tc_print(text, "%s[at - %zu];\n", name, value->count);
}

void tc_declare_numerals(struct tc_text *text, const struct tc_tail *tail, size_t number_of_call) {
  tc_print(text,
           "static char numerals%zu[%zu][%d];\nfor (int round = 0; round < %zu; round++)\n"
           "  sprintf(numerals%zu[round], \"%%d\", %sround);\n",
           number_of_call, tail->times - 1, TC_NUMERAL_BYTES, tail->times - 1, number_of_call,
           tail->counting < 0 ? "-" : "");
}
