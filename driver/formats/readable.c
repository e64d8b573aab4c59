#include "formats/readable.h"

#include <string.h>

static bool is_invisible(gunichar letter) {
  GUnicodeType type = g_unichar_type(letter);
  return letter != '\n' && letter != '\t' &&
         (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
          type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR);
}

static json_t *readable_string(const json_t *string) {
  g_autoptr(GString) text = g_string_new(NULL);
  const char *next = json_string_value(string);
  const char *end = next + json_string_length(string);
  if (g_str_has_prefix(next, "\uFEFF")) /* the first line of a file with a byte order mark */
    next = g_utf8_next_char(next);
  for (; next < end; next = g_utf8_next_char(next)) {
    gunichar letter = g_utf8_get_char(next);
    if (!is_invisible(letter))
      g_string_append_unichar(text, letter);
    else if (letter < 0x80)
      g_string_append_printf(text, "\\x%02x", letter);
    else
      g_string_append_printf(text, letter > 0xffff ? "\\U%08x" : "\\u%04x", letter);
  }
  return json_string(text->str);
}

json_t *readable_copy(const json_t *value) {
  if (json_is_string(value))
    return readable_string(value);
  json_t *copy = json_copy((json_t *)value);
  JSON_FOR_EACH (element, value)
    json_array_set_new(copy, element_index, readable_copy(element));
  for (void *at = json_object_iter(copy); at; at = json_object_iter_next(copy, at))
    json_object_iter_set_new(copy, at, readable_copy(json_object_iter_value(at)));
  return copy;
}

char *readable_clip(const char *text, size_t most_bytes) {
  if (strnlen(text, most_bytes + 1) <= most_bytes)
    return g_strdup(text);
  const char *end = g_utf8_find_prev_char(text, text + most_bytes + 1);
  return g_strdup_printf("%.*s…", (int)(end - text), text);
}

char *readable_witness(const json_t *finding) {
  g_autofree char *prelude = g_strchomp(g_strdup(json_get_text(finding, "prelude")));
  return g_strchomp(
      g_strconcat(prelude, *prelude ? "\n\n" : "", json_get_text(finding, "witness"), NULL));
}

json_t *targets_by_urgency(const json_t *report) {
  static const char *const urgent[] = {"diverged", "inconclusive", NULL};
  json_t *sorted = json_array();
  for (size_t i = 0; i < G_N_ELEMENTS(urgent); i++) {
    JSON_FOR_EACH (target, json_object_get(report, "targets")) {
      const char *verdict = json_get_text(target, "verdict");
      if (urgent[i] ? g_str_equal(verdict, urgent[i]) : !g_strv_contains(urgent, verdict))
        json_array_append(sorted, target);
    }
  }
  return sorted;
}

const char *trace_title(const json_t *report) {
  return g_str_equal(json_get_text(report, "command"), "run") ? "Stack frames" : "Sanitizer report";
}

char *proposal_description(const json_t *proposal) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "Number %lld", json_get_number(proposal, "number"));
  if (*json_get_text(proposal, "name"))
    g_string_append_printf(text, " (%s)", json_get_text(proposal, "name"));
  g_string_append_printf(text, ": %s", json_get_text(proposal, "result"));
  JSON_FOR_EACH (id, json_object_get(proposal, "findings"))
    g_string_append_printf(text, "%s %s", id_index ? "," : " as", json_string_value(id));
  if (*json_get_text(proposal, "reason"))
    g_string_append_printf(text, ": %s", json_get_text(proposal, "reason"));
  return g_string_free(text, FALSE);
}

const char *waiver_description(const json_t *waiver) {
  static const char *const descriptions[][2] = {
      {"ignore", "state that is not compared"},
      {"assume", "an assumption that drops inputs"},
      {"pure", "a function that is taken to be pure"},
      {"conditional", "code that twincall builds differently"},
      {"acceptance", "an accepted finding"},
      {"options", "a change to the options of later checks"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++)
    if (g_str_equal(json_get_text(waiver, "kind"), descriptions[i][0]))
      return descriptions[i][1];
  return "an exception";
}
