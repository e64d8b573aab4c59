/* Finds the parts of a text without knowing its language: tokens, lines and bracketed groups. */
#ifndef TWINCALL_WORKER_PIECES_H
#define TWINCALL_WORKER_PIECES_H

#include "worker/input/input.h"

struct tc_piece {
  size_t start;
  size_t end;
};

static inline struct tc_input tc_bytes_of_piece(struct tc_input text, struct tc_piece piece) {
  return (struct tc_input){text.bytes + piece.start, piece.end - piece.start};
}

/* All but tc_last_word choose at random. The piece is empty if the text has none of that sort. */
struct tc_piece tc_some_token(struct tc_input text);
struct tc_piece tc_last_word(struct tc_input text);
struct tc_piece tc_some_numeral(struct tc_input text);
struct tc_piece tc_some_group(struct tc_input text, int opener); /* 0 for any bracket */
struct tc_piece tc_some_piece(struct tc_input text);             /* of any sort */

/* A place between two tokens, often the start or the end. */
size_t tc_some_gap(struct tc_input text);

#endif
