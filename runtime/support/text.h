/* Text in a fixed buffer. It never allocates; what does not fit is cut off. */
#ifndef TWINCALL_TEXT_H
#define TWINCALL_TEXT_H

#include <stdarg.h>
#include <stddef.h>

struct tc_text {
  char *bytes; /* always terminated */
  size_t length;
  size_t capacity;
};

struct tc_text tc_text_in(char *buffer, size_t capacity);
void tc_print(struct tc_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tc_vprint(struct tc_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Appends bytes as a C string literal, in printable ASCII. */
void tc_print_quoted(struct tc_text *text, const void *bytes, size_t size);

/* Appends a JSON string. Bytes that are not UTF-8 are read as Latin-1. */
void tc_print_json(struct tc_text *text, const char *string);

/* Writes all of it, straight to the descriptor. Returns 0, or the errno of the failure. */
int tc_text_write(const struct tc_text *text, int descriptor);

#endif
