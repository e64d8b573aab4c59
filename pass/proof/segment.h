/* Runs a graph on terms, along all paths at once, from one node up to the next cuts and events. */
#ifndef TWINCALL_SEGMENT_H
#define TWINCALL_SEGMENT_H

#include "graph.h"

/* Something that may go wrong: an access to memory, or undefined behaviour of some kind. */
struct risk {
  const char *kind; /* interned */
  term when;
  term what;        /* the address, or the condition under which it is undefined */
  unsigned size;    /* of an access; else 0 */
  const void *type; /* as which the compiler takes the bytes, or NULL if as any */
};
#define READ_RISK g_intern_static_string("read")
#define WRITE_RISK g_intern_static_string("write")
#define OVERFLOW_RISK g_intern_static_string("overflow")

struct exit {
  const char *action; /* interned. Two exits with the same action and operands do the same */
  term condition;
  GPtrArray *operands;
  term memory;
  const struct node *from; /* NULL at the cut of a loop */
  const struct node *next; /* NULL if the function ends here */
  GPtrArray *values;       /* of the variables that are live at `next` */
  term result;             /* of an event, or NULL */
};

struct segment {
  GPtrArray *exits; /* just one is taken */
  GArray *risks;
  GHashTable *paths;   /* from each node that may run to the condition under which it does */
  GHashTable *choices; /* from each of those that branches to the value that it tests */
};

/* A variable that is not set has a value that depends only on its name and the `occasion`. So both
 * sides can share those, while the new side's still take any values. */
struct segment run_segment(const struct graph *graph, const struct node *start, void *const *values,
                           term memory, unsigned occasion);
void segment_clear(struct segment *segment);

unsigned new_occasion(void);

struct machine {
  const struct activation *frame;
  term *variables;
  term memory;
  term path;
  GArray *risks; /* or NULL, for constants */
  unsigned occasion;
};

/* values.c */
unsigned bits_of_type(LLVMTargetDataRef layout, LLVMTypeRef type);
term unknown_of_type(LLVMTargetDataRef layout, LLVMTypeRef type);
term value_of(struct machine *machine, LLVMValueRef value);
term address_of_global(const struct symbol *user, LLVMValueRef global);
/* If the address is derived from a small constant: a memory that has its contents, and where. */
term constant_at(term address, term *start);
term with_initial_value(term memory, const struct symbol *variable);

/* operations.c: an instruction or a constant expression that only computes. */
term operate(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode);
term call_pure(struct machine *machine, LLVMValueRef call);
void add_risk(struct machine *machine, const char *kind, term fails);

/* accesses.c: any instruction that neither branches nor is an event. */
void execute(struct machine *machine, LLVMValueRef at);

#endif
