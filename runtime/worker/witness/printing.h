/* What the files that print a witness share. */
#ifndef TWINCALL_WORKER_PRINTING_H
#define TWINCALL_WORKER_PRINTING_H

#include "witness.h"

enum { TC_NAME_TEXT = 128 };

/* literals.c */
void tc_print_literal(struct tc_caller *caller, struct tc_text *text, const struct tc_value *value,
                      unsigned bit_width);
void tc_print_elements(struct tc_caller *caller, struct tc_text *text,
                       const struct tc_value *value);
void tc_print_type(struct tc_text *text, const struct tc_type *type);
void tc_print_declarator(struct tc_text *text, const char *spelling, const char *name);
bool tc_is_literal(const struct tc_value *value);

/* witness.c */
void tc_print_link(struct tc_caller *caller, struct tc_text *text, const struct tc_value *value);
/* For a pattern that is not itself an argument, such as a field or the contents of a file. */
void tc_print_pattern_name(const struct tc_caller *caller, struct tc_text *text,
                           const struct tc_value *value);

/* patterns.c */
void tc_declare_pattern(struct tc_text *text, const struct tc_value *value, const char *name);
void tc_declare_long_array(struct tc_caller *caller, struct tc_text *text,
                           const struct tc_decoded *decoded, uint32_t index, const char *name);
void tc_declare_numerals(struct tc_text *text, const struct tc_tail *tail, size_t number_of_call);

/* extras.c */
void tc_declare_extras(struct tc_caller *caller, struct tc_text *text,
                       const struct tc_decoded *decoded, size_t number_of_call);
void tc_print_extras(struct tc_caller *caller, struct tc_text *text,
                     const struct tc_decoded *decoded, size_t number_of_call);

/* circumstances.c. Surroundings are stdin and variables. */
void tc_print_surroundings(struct tc_text *text, const struct tc_circumstances *circumstances);
bool tc_is_failing_call(const struct tc_sides *sides, size_t call);
void tc_print_failure(struct tc_text *text, const struct tc_failing *failing);

/* prelude.c */
void tc_print_callback_name(struct tc_text *text, int index);

#endif
