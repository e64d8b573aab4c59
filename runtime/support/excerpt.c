#include "excerpt.h"

#include "memory.h"

size_t tc_print_excerpt(struct tc_text *text, struct tc_excerpt excerpt) {
  tc_print(text, "%s", excerpt.is_cut_before ? "..." : "");
  /* Escapes differ in width, so the bytes before the mark are printed once to measure them. */
  size_t start = text->length;
  tc_print_quoted(text, excerpt.bytes, tc_min(excerpt.marked, excerpt.size));
  size_t column = text->length - 1;
  text->length = start;
  tc_print_quoted(text, excerpt.bytes, excerpt.size);
  tc_print(text, "%s", excerpt.is_cut_after ? "..." : "");
  return column;
}
