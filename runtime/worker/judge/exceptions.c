/* Compares the what() texts of standard C++ exceptions. They lie in the C++ library's heap, which
 * the comparison of state does not enter. */
#include "compare/pairs.h"
#include "judge.h"
#include "worker/sides/libraries/libraries.h"

#include <string.h>

/* The pointer to the message is the word after the vtable pointer. NULL for another layout. */
static const char *message_of(const struct tc_sides *sides, enum tc_side side) {
  const struct tc_block *block = tc_block_around(sides, sides->state[side].outcome.goal[0]);
  if (!block || block->capacity < TC_EXCEPTION_HEADER + 2 * sizeof(uintptr_t))
    return NULL;
  const uintptr_t address = ((const uintptr_t *)((char *)block->address + TC_EXCEPTION_HEADER))[1];
  const struct tc_range text =
      tc_is_in_library_heap(address) ? tc_library_bytes(side, address) : (struct tc_range){0};
  return text.size && memchr((const void *)text.start, 0, text.size) ? (const char *)text.start
                                                                     : NULL;
}

void tc_compare_messages(struct tc_judge *judge) {
  const char *messages[] = {message_of(judge->sides, TC_OLD), message_of(judge->sides, TC_NEW)};
  if (!messages[TC_OLD] || !messages[TC_NEW] || tc_is_same_name(messages[TC_OLD], messages[TC_NEW]))
    return;
  char buffer[TC_SIDES][TC_VALUE_TEXT];
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_text text = tc_text_in(buffer[side], TC_VALUE_TEXT);
    tc_print_quoted(&text, messages[side], strlen(messages[side]));
  }
  tc_walk_note(&judge->walk, (struct tc_difference){.kind = TC_KIND_EXIT,
                                                    .identity = tc_mix_text(0, "what"),
                                                    .path = "exception.what()",
                                                    .value = {buffer[TC_OLD], buffer[TC_NEW]}});
}
