/* Reads the text form of a program into a tree. docs/programs.md has the grammar. */
#ifndef TWINCALL_SYNTAX_H
#define TWINCALL_SYNTAX_H

#include "support/memory.h"
#include "support/text.h"

#define TC_PROGRAM_HEADER "twincall program"
enum { TC_PROGRAM_VERSION = 1, TC_PROGRAM_BYTES = 16 << 20 };

enum tc_node_kind {
  TC_WORD_NODE,   /* 5, RED, null, $0 */
  TC_STRING_NODE, /* "text" */
  TC_LIST_NODE,   /* [1, 2] */
  TC_FIELDS_NODE, /* {x: 1} */
  TC_CALL_NODE,   /* push(value: 5), and values such as new(5) */
};

struct tc_node {
  enum tc_node_kind kind;
  const char *name; /* what stands before its `:`, or a call's `=`; or NULL */
  const char *text; /* terminated, though a string may hold zeros too */
  size_t size;
  size_t count; /* of its children */
  const struct tc_node *first;
  const struct tc_node *next;
};

bool tc_is_program(const char *text, size_t size);

/* As a word if it is one, and else as a string. */
void tc_print_name(struct tc_text *text, const char *name);

/* Returns a list of calls that lives in the arena, or NULL and says why. */
const struct tc_node *tc_parse_program(const char *text, size_t size, struct tc_arena *arena,
                                       struct tc_text *why);

#endif
