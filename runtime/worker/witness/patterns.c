/* Prints a pattern as an array, and the statements that fill it. */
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
