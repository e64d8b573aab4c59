/* A function as the prover walks it: a graph of straight runs of instructions, with chosen callees
 * in place. It is made from the IR as clang emitted it. No pass of LLVM runs first, since they take
 * it that there is no undefined behaviour, and would make a new fault look like the old code. */
#ifndef TWINCALL_GRAPH_H
#define TWINCALL_GRAPH_H

#include "revisions/unit.h"
#include "terms.h"

enum { MOST_PRIVATE_BYTES = 512, MOST_COPIED_BYTES = 64 };

/* A private local is only read and written at known places, and its pieces are variables. Any
 * other lies in memory. */
struct local {
  char *name; /* unique in its graph, and likely the same in the other revision */
  uint64_t size;
  unsigned alignment;
  bool is_private;
  GArray *borders; /* of unsigned: the offsets of its pieces, then its size */
  unsigned first_variable;
  term address;
};

struct place {
  struct local *local;
  int64_t offset;
};

/* One call of a function, within the graph. */
struct activation {
  const struct symbol *function;
  struct activation *caller;
  LLVMValueRef call;
  LLVMTargetDataRef layout;
  GHashTable *nodes;     /* by their first instructions */
  GHashTable *callees;   /* frames, by their calls */
  GHashTable *variables; /* from a value to its number, plus 1 */
  GHashTable *locals;    /* by their allocas */
  GHashTable *places;    /* of the pointers into private locals */
};

/* Only its last instruction branches, enters or leaves a frame, or is an event. */
struct node {
  struct activation *frame;
  GPtrArray *code;
  GPtrArray *successors; /* in the order of the last instruction's own */
  GPtrArray *predecessors;
  GArray *live;   /* of unsigned: the variables that matter at its start */
  bool is_cut;    /* every cycle has such a node */
  unsigned rank;  /* in reverse post-order */
  unsigned order; /* in which all edges lead forward, but those to a cut */
};

struct graph {
  GPtrArray *frames; /* the first is the function itself */
  GPtrArray *nodes;  /* the first is the entry */
  GPtrArray *locals;
  unsigned variable_count;
};

/* Where a loop is cut: before its first test, or after it as if it were a do-while. */
enum cut_style { CUT_AT_HEAD, CUT_AFTER_TEST };

struct inlining {
  GHashTable *functions; /* a set of definitions */
  bool is_optional;      /* a call that cannot be inlined is an event, and no reason to give up */
};

/* graph.c */
struct graph *graph_new(const struct symbol *function, struct inlining inlining,
                        enum cut_style style);
void graph_free(struct graph *graph);

LLVMValueRef last_of(const struct node *node);
bool is_leaf(const struct symbol *function); /* it names no function of the project */
bool can_inline(const struct symbol *function);
struct symbol *callee_of(const struct activation *frame,
                         LLVMValueRef instruction); /* a definition */
/* If it is the branch of a sanitizer's check that the code survives, the call that reports. */
LLVMValueRef report_of_check(LLVMValueRef instruction);
bool is_of_sanitizer(LLVMValueRef instruction);
bool is_report(LLVMValueRef instruction);
LLVMValueRef marked_local(LLVMValueRef instruction); /* if it starts or ends a lifetime */
bool is_plain_access(LLVMValueRef instruction);      /* a load or store: not volatile or atomic */
uint64_t size_of_transfer(LLVMValueRef instruction); /* a plain, fixed memcpy or memset; or 0 */
bool is_pure_call(const struct activation *frame, LLVMValueRef call);
/* What the prover does not look into, and both sides must do alike and in the same order. */
bool is_event(const struct activation *frame, LLVMValueRef instruction);

/* cuts.c */
void cut_cycles(struct graph *graph, enum cut_style style);

/* locals.c */
void sort_out_locals(struct graph *graph);
const struct place *place_of(const struct activation *frame, LLVMValueRef pointer); /* or NULL */
/* Gives the locals in memory their addresses, the same for those that correspond. */
void place_locals(const struct graph *graph, const struct graph *other);

/* liveness.c */
void find_live_variables(struct graph *graph);
bool is_variable(LLVMValueRef value);
unsigned variable_of(const struct activation *frame, LLVMValueRef value);
LLVMValueRef incoming_value(LLVMValueRef phi, const struct node *from);
LLVMValueRef first_phi(const struct node *node); /* or NULL; likewise the next */
LLVMValueRef next_phi(LLVMValueRef phi);

#endif
