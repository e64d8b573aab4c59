/* Prints the variable arguments of a call. No prototype converts them, so each expression must have
 * the type that the function reads. */
#include "printing.h"

#include "compare/values.h"

#include <math.h>

static bool needs_variable(const struct tc_value *extra) {
  return extra->kind == TC_ADDRESS && !tc_is_literal(extra);
}

void tc_print_name_of_extra(struct tc_text *text, size_t place, size_t number_of_call) {
  tc_print(text, "argument%zu_%zu", place, number_of_call);
}

void tc_declare_extras(struct tc_caller *caller, struct tc_text *text,
                       const struct tc_decoded *decoded, size_t number_of_call) {
  for (size_t i = 0; i < decoded->extra_count; i++) {
    const struct tc_value *extra = &decoded->extras[i];
    if (!needs_variable(extra))
      continue;
    const struct tc_type *target = tc_target_of(extra->type);
    if (target->kind == TC_POINTER && !tc_is_byte(tc_target_of(target)))
      tc_print(text, "void *");
    else
      tc_print_type(text, target);
    tc_print(text, "%s", target->kind == TC_POINTER ? "" : " ");
    tc_print_name_of_extra(text, decoded->arguments.count + i, number_of_call);
    tc_print(text, "[%zu] = ", extra->capacity);
    tc_print_elements(caller, text, extra);
    tc_print(text, ";\n");
  }
}

void tc_print_extras(struct tc_caller *caller, struct tc_text *text,
                     const struct tc_decoded *decoded, size_t number_of_call) {
  for (size_t i = 0; i < decoded->extra_count; i++) {
    const struct tc_value *extra = &decoded->extras[i];
    bool is_long = extra->type->kind == TC_SIGNED && extra->type->size == sizeof(long);
    bool is_special =
        extra->type->kind == TC_FLOAT && !isfinite(tc_float_at(extra->bytes, sizeof(double)));
    tc_print(text, "%s%s", i + decoded->arguments.count ? ", " : "",
             is_long      ? "(long)"
             : is_special ? "(double)"
                          : "");
    if (needs_variable(extra))
      tc_print_name_of_extra(text, decoded->arguments.count + i, number_of_call);
    else
      tc_print_literal(caller, text, extra, 0);
  }
}
