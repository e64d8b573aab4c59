#include "exceptions.h"
tc_code *tc_exception_model(const char *name) {
  (void)name;
  return NULL;
}
void tc_print_exception(struct tc_text *text, const struct tc_outcome *outcome) {
  (void)text;
  (void)outcome;
}
void tc_compare_exceptions(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES]) {
  (void)walk;
  (void)outcome;
}
