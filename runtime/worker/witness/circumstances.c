/* Prints the circumstances of a call as C. `emit-test` defines the twincall_ functions used
 * here. */
#include "printing.h"

#include <string.h>

void tc_print_surroundings(struct tc_text *text, const struct tc_circumstances *circumstances) {
  for (size_t i = 0; i < circumstances->count; i++) {
    const struct tc_circumstance *item = &circumstances->items[i];
    if (item->kind == TC_GIVES_STDIN) {
      tc_print(text, "twincall_give_stdin(");
      tc_print_quoted(text, item->bytes, item->size);
      tc_print(text, ", %zu);\n", item->size);
    } else if (item->kind == TC_SETS_VARIABLE) {
      tc_print(text, "setenv(");
      tc_print_quoted(text, item->name, strlen(item->name));
      tc_print(text, ", ");
      tc_print_quoted(text, item->bytes, item->size);
      tc_print(text, ", 1);\n");
    }
  }
}

bool tc_is_failing_call(const struct tc_sides *sides, size_t call) {
  return tc_has_request_failed(&sides->requesting) && sides->requesting.failing.call == call;
}

void tc_print_failure(struct tc_text *text, const struct tc_failing *failing) {
  const char *name = tc_name_of_circumstance(failing->kind);
  const uint32_t *number = failing->number;
  if (number[TC_OLD] == number[TC_NEW])
    tc_print(text, "twincall_%s(%u);\n", name, number[TC_NEW]);
  else
    tc_print(text,
             "#ifdef OLD_REVISION\ntwincall_%1$s(%2$u);\n#else\ntwincall_%1$s(%3$u);\n#endif\n",
             name, number[TC_OLD], number[TC_NEW]);
}
