// Parses, edits and prints generated JSON, also while allocations fail.
#include "inputs.h"

#include <jansson.h>
#include <stdlib.h>

static int allocations_left = -1;

static void *allocate(size_t size) {
  return allocations_left-- == 0 ? NULL : malloc(size);
}

static void write_value(Text *text, int depth) {
  static const char *const atoms[] = {"0",
                                      "-12",
                                      "300",
                                      "70000",
                                      "9223372036854775807",
                                      "1.5",
                                      "-2e-3",
                                      "1E400",
                                      "true",
                                      "false",
                                      "null",
                                      "\"\"",
                                      "\"a/b\"",
                                      "\"\\n\\t\\\"\\\\\\b\\f\\r\"",
                                      "\"\\u00e9\\u0001\"",
                                      "\"\\ud83d\\ude00\"",
                                      "\"\\u0000\"",
                                      "\"\xe2\x82\xac\"",
                                      " \n01"};
  static const char *const keys[] = {"\"a\":", "\"b\" :", "\"long key\":", "\"\":"};
  const int kind = depth < 3 ? below(4) : 3;
  if (kind > 1) {
    append(text, PICK(atoms));
    return;
  }
  append(text, kind ? "[" : "{");
  for (int count = below(20) ? below(4) : 300 * (depth == 2), i = 0; i < count; i++) {
    append(text, i ? "," : "");
    append(text, kind ? "" : PICK(keys));
    write_value(text, depth + 1);
  }
  append(text, kind ? "]" : "}");
}

static void show_json(const json_t *value) {
  static const size_t flags[] = {0,
                                 JSON_INDENT(2),
                                 JSON_COMPACT,
                                 JSON_ENSURE_ASCII,
                                 JSON_SORT_KEYS,
                                 JSON_ESCAPE_SLASH,
                                 JSON_EMBED,
                                 JSON_REAL_PRECISION(3)};
  const size_t chosen = PICK(flags) | (below(8) ? JSON_ENCODE_ANY : 0);
  char *text = json_dumps(value, chosen);
  char buffer[16] = "";
  show_string(text);
  show_number((long long)json_dumpb(value, buffer, sizeof buffer, chosen));
  show_bytes(buffer, sizeof buffer);
  free(text);
}

static json_t *load(void) {
  static const size_t flags[] = {0, JSON_REJECT_DUPLICATES, JSON_DISABLE_EOF_CHECK,
                                 JSON_DECODE_INT_AS_REAL, JSON_ALLOW_NUL};
  Text text = {0};
  json_error_t error;
  write_value(&text, 0);
  if (below(4) == 0)
    damage(&text);
  const size_t chosen = PICK(flags) | (below(4) ? JSON_DECODE_ANY : 0);
  json_t *value = below(2) ? json_loads(text.bytes, chosen, &error)
                           : json_loadb(text.bytes, text.size, chosen, &error);
  printf("%d %d %d %s\n", error.line, error.column, error.position, error.text);
  return value;
}

static long long edit(json_t *json, json_t *value) {
  const size_t index = (size_t)below(4);
  const char *key = below(2) ? "a" : "c";
  switch (below(16)) {
  case 0:
    return json_array_append(json, value);
  case 1:
    return json_array_insert(json, index, value);
  case 2:
    return json_array_set(json, index, value);
  case 3:
    return json_array_remove(json, index);
  case 4:
    return json_array_extend(json, value);
  case 5:
    return json_object_set(json, key, value);
  case 6:
    return json_object_del(json, key);
  case 7:
    return json_object_update(json, value);
  case 8:
    return json_object_update_existing(json, value);
  case 9:
    return json_object_update_missing(json, value);
  case 10:
    return json_object_update_recursive(json, value);
  case 11:
    return json_string_set(json, key) + json_integer_set(json, 7) + json_real_set(json, 0.5);
  case 12:
    return json_array_clear(json) + json_object_clear(json);
  case 13:
    return (long long)json_array_size(json) + (long long)json_object_size(json) +
           (long long)json_string_length(json);
  case 14:
    return json_integer_value(json) / 2 + (json_number_value(json) > 1);
  default:
    return json_equal(json, value);
  }
}

int main(void) {
  json_object_seed(1);
  json_set_alloc_funcs(allocate, free);
  for (int round = 0; round < 3000; round++) {
    allocations_left = -1; // the original's parser reads out of bounds after a failure
    json_t *json = load();
    json_t *value = load();
    allocations_left = round % 4 ? -1 : below(12);
    json_t *copy = below(2) ? json_deep_copy(json) : json_copy(json);
    show_number(json_equal(json, copy));
    json_decref(copy);
    show_number(edit(json, value));
    show_json(json);
    json_decref(json);
    json_decref(value);
  }
}
