#include "difference.h"

#include "support/output.h"

#include <string.h>

static const char *const side_names[TC_SIDES] = {[TC_OLD] = "old", [TC_NEW] = "new"};

void tc_print_both_values(struct tc_text *text, const struct tc_difference *difference) {
  const struct tc_fact *fact = difference->fact;
  size_t column = tc_max(fact[TC_OLD].mark, fact[TC_NEW].mark);
  for (int side = 0; side < TC_SIDES; side++) {
    int padding = fact[side].mark ? (int)(column - fact[side].mark) : 0;
    const char *remark = fact[side].remark;
    tc_print(text, "    %s: %*s%s%s%s%s%s\n", side_names[side], padding, "",
             tc_style(side == TC_OLD ? TC_GREEN : TC_RED), difference->value[side],
             tc_style(TC_PLAIN_TEXT), remark ? " " : "", remark ? remark : "");
  }
  if (fact[TC_NEW].mark)
    tc_print(text, "%*s^\n", (int)(strlen("    new: ") + column), "");
}

static void print_member(struct tc_text *text, const char *key, const char *value) {
  if (!value)
    return;
  tc_print(text, ",\"%s\":", key);
  tc_print_json(text, value);
}

static void print_fact(struct tc_text *text, const struct tc_fact *fact) {
  static const char *const kinds[TC_FACT_KINDS] = {
      [TC_FACT_OTHER] = "other",
      [TC_FACT_INTEGER] = "integer",
      [TC_FACT_BYTE] = "byte",
      [TC_FACT_FLOAT] = "float",
      [TC_FACT_NULL] = "null",
      [TC_FACT_POINTER] = "pointer",
      [TC_FACT_UNSET] = "uninitialised",
      [TC_FACT_EXIT] = "exit",
      [TC_FACT_MEMORY_LIMIT] = "memory-limit",
      [TC_FACT_ABSENT] = "absent",
  };
  tc_print(text, "{\"kind\":\"%s\"", kinds[fact->kind]);
  print_member(text, "literal", fact->literal);
  print_member(text, "name", fact->name);
  print_member(text, "bits", fact->bits);
  print_member(text, "points_at", fact->points_at);
  print_member(text, "remark", fact->remark);
  if (fact->mark)
    tc_print(text, ",\"mark\":%zu", fact->mark);
  tc_print(text, "%s}", fact->is_cut ? ",\"is_cut\":true" : "");
}

void tc_print_difference_json(struct tc_text *text, const struct tc_difference *difference) {
  static const char *const kinds[TC_PLACE_KINDS] = {
      [TC_PLACE_OTHER] = "other",         [TC_PLACE_VALUE] = "value",
      [TC_PLACE_ERRNO] = "errno",         [TC_PLACE_STDOUT] = "stdout",
      [TC_PLACE_STDERR] = "stderr",       [TC_PLACE_CALLBACK] = "callback",
      [TC_PLACE_FILE] = "file",           [TC_PLACE_POSITION] = "position",
      [TC_PLACE_INVARIANT] = "invariant",
  };
  tc_print(text, ",\"place\":{\"kind\":\"%s\"", kinds[difference->place]);
  print_member(text, "expression", difference->expression);
  print_member(text, "file", difference->file);
  tc_print(text, "},\"values\":{");
  for (int side = 0; side < TC_SIDES; side++) {
    tc_print(text, "%s\"%s\":", side == TC_OLD ? "" : ",", side_names[side]);
    print_fact(text, &difference->fact[side]);
  }
  tc_print(text, "}");
}
