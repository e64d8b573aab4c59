#include "formats/readable.h"

#include "formats/open_points.h"

#include <string.h>

static bool is_invisible(gunichar letter) {
  GUnicodeType type = g_unichar_type(letter);
  return letter != '\n' && letter != '\t' &&
         (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
          type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR);
}

char *readable_string(const char *next) {
  GString *text = g_string_new(NULL);
  if (g_str_has_prefix(next, "\uFEFF")) /* the first line of a file with a byte order mark */
    next = g_utf8_next_char(next);
  for (; *next; next = g_utf8_next_char(next)) {
    gunichar letter = g_utf8_get_char(next);
    if (!is_invisible(letter))
      g_string_append_unichar(text, letter);
    else if (letter < 0x80)
      g_string_append_printf(text, "\\x%02x", letter);
    else
      g_string_append_printf(text, letter > 0xffff ? "\\U%08x" : "\\u%04x", letter);
  }
  return g_string_free(text, FALSE);
}

void *readable_copy(const void *item) {
  return item_copy_changing_texts(item, readable_string);
}

char *readable_clip(const char *text, size_t most_bytes) {
  if (strnlen(text, most_bytes + 1) <= most_bytes)
    return g_strdup(text);
  const char *end = g_utf8_find_prev_char(text, text + most_bytes + 1);
  return g_strdup_printf("%.*s…", (int)(end - text), text);
}

char *readable_witness(const char *prelude, const char *witness) {
  g_autofree char *head = g_strchomp(g_strdup(text_or_empty(prelude)));
  return g_strchomp(g_strconcat(head, *head ? "\n\n" : "", text_or_empty(witness), NULL));
}

GPtrArray *targets_by_urgency(const Report *report) {
  static const Verdict order[] = {VERDICT_DIVERGED, VERDICT_INCONCLUSIVE, VERDICT_PLAUSIBLE};
  GPtrArray *sorted = g_ptr_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    FOR_EACH (Row *, target, report->targets)
      if (target->verdict == order[i] && row_is_worth_listing(target))
        g_ptr_array_add(sorted, target);
  return sorted;
}

const char *trace_title(const Report *report) {
  return g_str_equal(report->command, "run") ? "Stack frames" : "Sanitizer report";
}

char *proposal_description(const ProposalResult *proposal) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "Number %lld", proposal->number);
  if (*proposal->name)
    g_string_append_printf(text, " (%s)", proposal->name);
  g_string_append_printf(text, ": %s", proposal_outcome_word(proposal->outcome));
  FOR_EACH (const char *, id, proposal->findings)
    g_string_append_printf(text, "%s %s", id_index ? "," : " as", id);
  if (text_is_given(proposal->reason))
    g_string_append_printf(text, ": %s", text_or_empty(proposal->reason));
  return g_string_free(text, FALSE);
}

const char *waiver_description(const Waiver *waiver) {
  static const char *const descriptions[] = {
      [WAIVER_UNKNOWN] = "an exception",
      [WAIVER_IGNORE] = "state that is not compared",
      [WAIVER_ASSUME] = "an assumption that drops inputs",
      [WAIVER_PURE] = "a function that is taken to be pure",
      [WAIVER_CONDITIONAL] = "code that twincall builds differently",
      [WAIVER_ACCEPTANCE] = "an accepted finding",
      [WAIVER_OPTIONS] = "a change to the options of later checks",
  };
  return descriptions[waiver->kind];
}
