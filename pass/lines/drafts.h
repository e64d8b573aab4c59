/* What the files of this folder share. docs/design/lines.md explains the method. */
#ifndef TWINCALL_DRAFTS_H
#define TWINCALL_DRAFTS_H

#include "lines.h"

/* Where an instruction of a draft came from. */
struct origin {
  LLVMValueRef original;
  const struct symbol *function;
  const struct origin *call; /* the call through which it was inlined, or NULL */
};

struct local {
  const char *name;      /* NULL if the compiler made it */
  LLVMValueRef argument; /* the value of an inlined helper's parameter, if never reassigned */
  uint64_t identity;     /* the same on both sides, even if it was renamed */
  unsigned namesakes;
  bool is_helpers_parameter;
  /* Clang's hidden local that says where a break or return goes on to after the clean-up code. */
  bool routes_jumps;
};

/* A store, a call, a branch or a result, together with the expression that feeds it. */
struct action {
  LLVMValueRef instruction;
  uint64_t code;
};

/* An edge from one action to the next. `from` is NULL at the function's start, `to` at its end. */
struct step {
  const struct action *from;
  const struct action *to;
  LLVMValueRef case_value; /* or NULL */
  unsigned way;            /* the successor of `from` that it takes */
  uint64_t outcome;        /* a hash of `from` and the way that it went */
  uint64_t code;           /* a hash of `outcome` and `to` */
  GPtrArray *jumps;
};

/* A throwaway copy of a function, into which the helpers that only its side has are inlined. */
struct draft {
  const struct symbol *symbol;
  const struct twin *twin;
  LLVMValueRef function;
  GPtrArray *origins;
  GHashTable *locals; /* by alloca */
  GHashTable *codes;  /* value to its hash */
  GPtrArray *actions;
  GPtrArray *steps;
};

/* drafts.c. Adds the helpers that it inlines to `inlined`, and those that it cannot to `refused`.
 * With NULL for both, it inlines none. */
struct draft *draft_new(const struct twin *twin, const struct symbol *symbol, GHashTable *inlined,
                        GHashTable *refused);
void draft_free(struct draft *draft);
const struct origin *origin_in(const struct draft *draft, LLVMValueRef instruction);

/* locals.c. `other` is the draft of the other side, or NULL. */
void find_locals(struct draft *draft);
void identify_locals(const struct draft *draft, const struct draft *other);
const struct local *local_at(const struct draft *draft, LLVMValueRef address); /* or NULL */

/* codes.c: hashes that leave out names, places and layouts. */
uint64_t mix_codes(uint64_t code, uint64_t more);
uint64_t code_of_type(LLVMTypeRef type);
uint64_t code_of(const struct draft *draft, LLVMValueRef value);
/* A hash of the instruction alone: of its operands, only constants count. */
uint64_t code_of_operation(const struct draft *draft, LLVMValueRef instruction);
enum { NEGATED = 1 }; /* the only bit in which the codes of a condition and its opposite differ */

/* actions.c */
void find_actions(struct draft *draft);
bool is_bookkeeping(LLVMValueRef instruction); /* a sanitizer check, lifetime marker or the like */

/* Adds to `parts` the instruction and the expression that feeds it, stopping at other actions. */
void add_expression(GHashTable *parts, LLVMValueRef instruction);

/* aborts.c: whether every path from this instruction ends in abort() or a failed assertion. */
bool is_bound_to_abort(const struct unit *unit, LLVMValueRef start);

/* edits.c */
struct edit {
  bool is_jump_only;
  bool is_live;
  uint64_t code;
  uint64_t novelty; /* a hash of the operations that the other side lacks; 0 if they only moved */
};

struct changed_case {
  LLVMValueRef value;
  uint64_t novelty;
};

struct edits {
  GHashTable *instructions; /* to struct edit */
  GHashTable *cases;        /* a switch to an array of struct changed_case */
  GHashTable *ways;         /* a branch to a bit for each successor that leads to other code */
  GHashTable *users;        /* a symbol without counterpart to the changed ones that use it */
};

struct edits find_edits(const struct twin *twin, const GPtrArray *functions);
void clear_edits(struct edits *edits);

/* stretches.c */
json_t *valid_text(const char *text);
json_t *hexadecimal(uint64_t number);
const char *file_of_symbol(const struct symbol *symbol);

/* data.c: a stretch for each place that may read a changed part of a variable's initial value. */
void add_readings_of_data(const struct twin *twin, GPtrArray *stretches);

#endif
