/* The text form of a pattern: repeat("ab", 5000), or join("[", repeat("1,", 5000), "]"). */
#include "encoder.h"
#include "print.h"

#include <stdlib.h>

void tc_print_pattern(struct tc_text *text, const struct tc_pattern *pattern) {
  const bool is_joined = pattern->run_count > 1;
  tc_print(text, "%s", is_joined ? "join(" : "");
  for (size_t i = 0; i < pattern->run_count; i++) {
    const struct tc_run *run = &pattern->runs[i];
    const bool is_repeated = run->count > 1 || !is_joined;
    tc_print(text, "%s%s", i ? ", " : "", is_repeated ? "repeat(" : "");
    tc_print_quoted(text, run->bytes, run->size);
    if (is_repeated)
      tc_print(text, ", %zu)", run->count);
  }
  tc_print(text, "%s", is_joined ? ")" : "");
}

bool tc_is_pattern_node(const struct tc_node *node) {
  return tc_node_is(node, TC_CALL_NODE, "repeat") || tc_node_is(node, TC_CALL_NODE, "join");
}

static bool read_run(const struct tc_node *node, struct tc_pattern *pattern) {
  if (node->kind == TC_STRING_NODE)
    return tc_add_run(pattern, (const uint8_t *)node->text, node->size, 1);
  if (!tc_node_is(node, TC_CALL_NODE, "repeat") || node->count != 2 ||
      node->first->kind != TC_STRING_NODE || node->first->next->kind != TC_WORD_NODE)
    return false;
  char *end = NULL;
  const size_t count = strtoul(node->first->next->text, &end, 10);
  return !*end && tc_add_run(pattern, (const uint8_t *)node->first->text, node->first->size, count);
}

size_t tc_blob_of_pattern_node(const struct tc_node *node, uint8_t *blob) {
  struct tc_pattern pattern = {0};
  if (!tc_node_is(node, TC_CALL_NODE, "join"))
    return read_run(node, &pattern) ? tc_write_pattern(&pattern, blob) : 0;
  for (const struct tc_node *part = node->first; part; part = part->next)
    if (!read_run(part, &pattern))
      return 0;
  return tc_write_pattern(&pattern, blob);
}
