#include "proposals/form.h"

#include "subject/harness.h"
#include "support/error.h"
#include "support/strings.h"

#include <string.h>

enum { FORMAT_VERSION = 1, MOST_PROPOSALS = 1000 };

const char proposals_guide[] =
    "Propose inputs on which the old and the new code behave differently, above all ones that run "
    "lines_not_run. Print only JSON: {\"version\": 1, \"proposals\": [PROPOSAL, ...]}. With a "
    "harness, a "
    "PROPOSAL is {\"input\": \"text\"} or {\"input\": {\"hex\": \"00ff\"}}. Without, it is "
    "{\"calls\": "
    "[{\"function\": \"name\", \"arguments\": [VALUE, ...]}, ...]}, made from the program's "
    "initial state. "
    "A VALUE is a number, true, false, null, a string (text, or the name of an enumerator), an "
    "array of "
    "values, {\"hex\": \"00ff\"} for bytes, {\"number\": \"nan\"} for what JSON cannot spell, "
    "{\"fields\": "
    "{\"name\": VALUE}} for a struct, {\"object\": I} for the object that call I, counted from 0, "
    "returned or "
    "initialised, or {\"any\": true} for a callback, an out-parameter or a length.";

static const Field proposal_fields[] = {
    {NULL, NUMBER_AT(Proposal, number), .presence = DEFAULTED},
    {NULL, NUMBER_AT(Proposal, line), .presence = DEFAULTED},
    {NULL, TEXT_AT(Proposal, name), .presence = DEFAULTED},
    {NULL, FLAG_AT(Proposal, is_whole_file), .presence = DEFAULTED},
    {NULL, TEXT_AT(Proposal, program), .presence = OPTIONAL},
    {NULL, TEXT_AT(Proposal, input), .presence = OPTIONAL},
    {NULL, TEXT_AT(Proposal, flaw), .presence = OPTIONAL},
};
const ItemType proposal_type = ITEM_TYPE(Proposal, proposal_fields, NULL);

static const char program_header[] = "twincall program";

/* Appends a string literal for a program. g_strescape would stop at the first zero byte. */
static void append_string(GString *text, const char *bytes, size_t size) {
  g_string_append_c(text, '"');
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(text, g_ascii_isalnum(bytes[i]) ? "%c" : "\\%03o", (guchar)bytes[i]);
  g_string_append_c(text, '"');
}

/* A string, or {"hex": ...}. */
static GString *bytes_of(const json_t *value, GError **error) {
  if (json_is_string(value))
    return g_string_new_len(json_string_value(value), (gssize)json_string_length(value));
  const json_t *hex = json_object_get(value, "hex");
  GString *bytes = json_is_string(hex) ? hex_decode(json_string_value(hex)) : NULL;
  if (!bytes)
    (void)FAIL(error, "expected a string, or {\"hex\": \"...\"} with pairs of hexadecimal digits");
  return bytes;
}

static bool append_value(GString *text, json_t *value, size_t call, GError **error);

static bool append_values(GString *text, const json_t *values, const char *noun, size_t call,
                          GError **error) {
  JSON_FOR_EACH (value, values) {
    g_string_append(text, value_index ? ", " : "");
    if (!append_value(text, value, call, error)) {
      g_prefix_error(error, "%s %zu: ", noun, value_index);
      return false;
    }
  }
  return true;
}

static bool append_fields(GString *text, json_t *fields, size_t call, GError **error) {
  g_string_append_c(text, '{');
  for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
    const char *name = json_object_iter_key(at);
    g_string_append(text, at == json_object_iter(fields) ? "" : ", ");
    append_string(text, name, strlen(name));
    g_string_append(text, ": ");
    if (!append_value(text, json_object_iter_value(at), call, error)) {
      g_prefix_error(error, "field %s: ", name);
      return false;
    }
  }
  g_string_append_c(text, '}');
  return true;
}

static bool append_tagged(GString *text, const json_t *value, size_t call, GError **error) {
  const json_t *object = json_object_get(value, "object");
  const char *number = json_get_text(value, "number");
  bool has_one_tag = json_object_size(value) == 1;
  if (has_one_tag && json_is_object(json_object_get(value, "fields")))
    return append_fields(text, json_object_get(value, "fields"), call, error);
  if (object && (!json_is_integer(object) || (size_t)json_integer_value(object) >= call))
    return FAIL(error, "\"object\" must be the number of an earlier call, counted from 0");
  if (has_one_tag && object)
    g_string_append_printf(text, "$%lld", json_integer_value(object));
  else if (has_one_tag &&
           g_regex_match_simple("^[-+.0-9A-Za-z]+$", number, G_REGEX_DOLLAR_ENDONLY, 0))
    g_string_append(text, number);
  else if (has_one_tag && json_get_flag(value, "any"))
    g_string_append(text, "_");
  else
    return FAIL(
        error,
        "an object must have just one of \"hex\", \"number\", \"fields\", \"object\" and \"any\"");
  return true;
}

static bool append_value(GString *text, json_t *value, size_t call, GError **error) {
  if (json_is_string(value) || json_object_get(value, "hex")) {
    g_autoptr(GString) bytes = bytes_of(value, error);
    if (!bytes)
      return false;
    append_string(text, bytes->str, bytes->len);
  } else if (json_is_object(value)) {
    return append_tagged(text, value, call, error);
  } else if (json_is_array(value)) {
    g_string_append_c(text, '[');
    if (!append_values(text, value, "element", call, error))
      return false;
    g_string_append_c(text, ']');
  } else if (json_is_real(value)) {
    g_string_append_printf(text, "%.17g", json_real_value(value));
  } else if (json_is_null(value)) {
    g_string_append(text, "null");
  } else {
    g_string_append_printf(text, "%lld", json_is_true(value) ? 1 : json_integer_value(value));
  }
  return true;
}

static char *program_of(const json_t *calls, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s 1\n", program_header);
  JSON_FOR_EACH (call, calls) {
    const char *name = json_get_text(call, "function");
    const json_t *arguments = json_object_get(call, "arguments");
    if (!*name || (arguments ? !json_is_array(arguments) : json_object_size(call) > 1)) {
      (void)FAIL(error, "call %zu: expected {\"function\": \"name\", \"arguments\": [...]}",
                 call_index);
      return NULL;
    }
    g_string_append_printf(text, "$%zu = ", call_index);
    append_string(text, name, strlen(name));
    g_string_append_c(text, '(');
    if (!append_values(text, arguments, "argument", call_index, error)) {
      g_prefix_error(error, "call %zu (%s): ", call_index, name);
      return NULL;
    }
    g_string_append(text, ")\n");
  }
  return g_strdup(text->str);
}

static bool translate(const json_t *written, bool is_for_harness, Proposal *proposal,
                      GError **error) {
  const json_t *calls = json_object_get(written, "calls");
  const json_t *input = json_object_get(written, "input");
  if (!is_for_harness && input)
    return FAIL(error, "an \"input\" is for a harness; give --harness, or propose \"calls\"");
  if (!is_for_harness && json_array_size(calls) == 0)
    return FAIL(error, "expected {\"calls\": [...]} with at least one call");
  if (!is_for_harness) {
    proposal->program = program_of(calls, error);
    return proposal->program != NULL;
  }
  if (!input || calls)
    return FAIL(error, "with --harness, expected {\"input\": ...} and no \"calls\"");
  g_autoptr(GString) bytes = bytes_of(input, error);
  if (!bytes)
    return false;
  if (bytes->len > MOST_HARNESS_INPUT_BYTES)
    return FAIL(error, "the input is larger than the limit of 1 MiB");
  proposal->input = hex_encode(bytes->str, bytes->len);
  return true;
}

static bool check_file(const json_t *file, const json_t *list, GError **error) {
  if (json_get_number(file, "version") > FORMAT_VERSION)
    return FAIL(error, "its version is %lld, and this twincall knows %d",
                json_get_number(file, "version"), FORMAT_VERSION);
  if (!json_is_array(list))
    return FAIL(error, "line 1: expected {\"version\": %d, \"proposals\": [...]}", FORMAT_VERSION);
  return json_array_size(list) <= MOST_PROPOSALS ||
         FAIL(error, "it has %zu proposals, and the limit is %d", json_array_size(list),
              MOST_PROPOSALS);
}

static GPtrArray *propose_program(const char *program, bool is_for_harness, GError **error) {
  if (is_for_harness) {
    (void)FAIL(error, "it is a program of calls, and --harness takes bytes");
    return NULL;
  }
  GPtrArray *proposals = items_new();
  Proposal *proposal = items_add_new(proposals, &proposal_type);
  proposal->number = proposal->line = 1;
  proposal->is_whole_file = true;
  text_set(&proposal->program, program);
  return proposals;
}

GPtrArray *proposals_read(const char *path, bool is_for_harness, GError **error) {
  g_autofree char *text = NULL;
  gsize size = 0;
  if (!g_file_get_contents(path, &text, &size, error))
    return NULL;
  g_autofree char *decoded = text_decode_edited(text, size);
  const char *start = g_str_has_prefix(decoded, "\uFEFF") ? g_utf8_next_char(decoded) : decoded;
  if (g_str_has_prefix(start, program_header))
    return propose_program(start, is_for_harness, error);
  g_autoptr(json_t) file = json_parse_edited(text, size, error);
  const json_t *list = json_is_array(file) ? file : json_object_get(file, "proposals");
  if (!file || !check_file(file, list, error))
    return NULL;
  g_autoptr(GArray) lines = json_lines_of_elements(text, size, "proposals");
  GPtrArray *proposals = items_new();
  JSON_FOR_EACH (written, list) {
    g_autoptr(GError) flaw = NULL;
    Proposal *proposal = items_add_new(proposals, &proposal_type);
    proposal->number = (long long)written_index + 1;
    proposal->line = g_array_index(lines, unsigned, written_index);
    text_set(&proposal->name, json_get_text(written, "name"));
    if (!translate(written, is_for_harness, proposal, &flaw))
      text_set(&proposal->flaw, flaw->message);
  }
  return proposals;
}
