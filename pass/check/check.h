/* Builds the worker of `twincall check`: both revisions as whole programs, side by side in one
 * module, each with its own state. docs/design/check-protocol.md says what goes in and comes out.
 */
#ifndef TWINCALL_CHECK_H
#define TWINCALL_CHECK_H

#include "clones/twin.h"
#include "worker/plan.h"

#include <jansson.h>

#define PLAN_SYMBOL "__twincall_plan"
#define HARNESS_FUNCTION "LLVMFuzzerTestOneInput"
#define HARNESS_SET_UP "LLVMFuzzerInitialize"

/* The body must not change the set. */
#define FOR_EACH_SYMBOL(item, set)                                                                 \
  for (GHashTableIter item##_members, *item##_more = start_iteration(&item##_members, set);        \
       item##_more; item##_more = NULL)                                                            \
    for (struct symbol * item; g_hash_table_iter_next(&item##_members, (void **)&item, NULL);)

static inline GHashTableIter *start_iteration(GHashTableIter *members, GHashTable *set) {
  g_hash_table_iter_init(members, set);
  return members;
}

/* A function that the worker may call. */
struct entry {
  struct symbol *symbol; /* of the new revision */
  uint64_t flags;        /* tc_callable_flag */
  bool is_needed;        /* a target that reaches a change, or a helper */
  bool is_helper;        /* called only to set up or read a target's state */
  char *obstacle;
  GHashTable *reach; /* all new definitions that it refers to, directly or not */
  type_id signature[TC_SIDES];
  uint64_t weight;
  bool reads_first_argument; /* it reads a field of that struct before setting it */

  /* The name of the struct that each void pointer is cast to, or NULL: first for the result, then
   * for each parameter. */
  const char *casts[TC_MOST_PARAMETERS + 1];
  uint64_t result_kind;
  uint64_t needs; /* a bit for each kind of object that must exist before the call */
  uint64_t takes; /* a bit for each kind that it accepts, needed or not */
  uint64_t makes;
};

struct check {
  struct twin twin;
  const json_t *plan;
  json_t *analysis;
  bool is_single;
  struct symbol *harness[TC_SIDES];
  /* The harness's source file. Its entry point may be defined in a header instead. */
  const char *harness_file[TC_SIDES];
  GPtrArray *definitions[TC_SIDES];
  GPtrArray *entries;
  GPtrArray *constructors[TC_SIDES];
  struct file_effects *file_effects;
  struct executables *executables;
  GPtrArray *descriptors; /* constants of the new revision that entries may be passed */
  GArray *setters;        /* of struct setter */
  GPtrArray *invariants;  /* of the new revision */
  GHashTable *kinds;      /* name to struct kind */
  GHashTable *sources;    /* path to its lines */
};

void build_worker(LLVMModuleRef host, const char *plan_path);

/* programs.c: loads both revisions, resolves their names and pairs their definitions. */
bool load_programs(struct check *check);
GHashTable *reach_of(struct symbol *symbol);
void add_reach(GHashTable *reach, struct symbol *root);

/* This side's version of a new symbol, or NULL. Under `twincall fuzz` (is_single) there is only one
 * revision, and both sides get `new`. */
struct symbol *revision_of(const struct check *check, struct symbol *new, enum tc_side side);

/* entries.c: chooses the targets, and the functions that set up state for them. */
void choose_entries(struct check *check);
struct entry *add_entry(struct check *check, struct symbol *symbol, uint64_t flags);
bool is_chosen(const struct check *check, const struct symbol *symbol); /* named or marked */
bool reaches_change(GHashTable *reach);
bool is_state(const struct symbol *symbol);
bool is_called(const struct entry *entry);
void add_state_of_both(const struct check *check, GHashTable *state, const struct entry *entry);

/* blind_spots.c */
void list_blind_spots(const struct check *check);

/* file_effects.c: what a file does besides defining functions and variables. */
struct file_effects *file_effects_new(void);
void read_file_effects(struct check *check, LLVMModuleRef module, enum tc_side side);
void compare_file_effects(struct check *check); /* once the programs are paired */
GPtrArray *constructors_of(const struct check *check, enum tc_side side); /* in their order */

/* builders.c */
void list_builders(const struct check *check);

/* harness.c */
void choose_harness_entries(struct check *check);
bool is_harness_code(const struct check *check, const struct symbol *symbol);
void instrument_harness(struct check *check);

/* uses.c: what a function does with its pointers. */
bool is_sanitizer_check(LLVMValueRef instruction);
unsigned uses_of_value(const struct unit *unit, LLVMValueRef pointer); /* tc_use */
bool reads_errno(GHashTable *reach);
type_id describe_function(struct check *check, const struct symbol *function);
void describe_entry(struct check *check, struct entry *entry);
/* initialisers.c */
enum treatment { READS_FIRST, SETS_SOME, SETS_ALL };
enum treatment treatment_of(const struct symbol *function, LLVMValueRef argument,
                            const struct tc_type *type);

/* failures.c: how an initialiser of this parameter reports failure. Returns TC_FAILS_IF_ZERO,
 * TC_FAILS_UNLESS_ZERO, or 0 if that is unknown. */
uint64_t sign_of_failure(const struct check *check, const struct symbol *function,
                         const struct tc_member *parameter);

/* roles.c: says what each parameter stands for, or why the worker cannot call the function. */
void assign_roles(struct check *check, struct entry *entry);
void check_supply_of_objects(struct check *check);
void mark_hidden_handles(const struct check *check, struct entry *entry);

/* declarations.c */
char *root_of_new_revision(const struct check *check); /* or NULL */
bool is_named_in_file(struct check *check, const char *file, const char *name);
GPtrArray *read_parameter_names(const struct debug_node *declaration, void *check);

/* analysis.c */
bool is_project_code(const struct symbol *symbol);
json_t *json_text(const char *text);
void describe_changes(struct check *check);

/* probes.c */
LLVMValueRef add_probes(struct check *check, uint64_t *count);
LLVMValueRef add_trails(struct check *check, uint64_t *count);

/* course.c. Call it before add_probes, which splits blocks. */
LLVMValueRef add_course(struct check *check);

/* stack_use.c */
enum { LARGE_STACK_ARRAY = 256 << 10 };
void watch_new_stack_arrays(struct check *check);

/* addresses.c */
void let_statics_move(struct check *check);

/* answers.c */
bool change_weighs_answers(const struct check *check);

/* constants.c */
GArray *collect_constants(struct check *check);
bool is_new_code(const struct symbol *symbol);

/* repeated_checks.c. Run SROA and CSE first, so that equal conditions are one value. */
void drop_repeated_checks(LLVMModuleRef module);

/* tuning.c */
void tune_worker(struct check *check);
void simplify_worker(LLVMModuleRef module, bool is_large);
void add_fuzzing_coverage(LLVMModuleRef host);

/* widths.c */
void print_widths(LLVMModuleRef module);

/* plan.c */
LLVMValueRef emit_constructors(struct ir *ir, const GPtrArray *constructors);
void emit_worker(struct check *check);

#endif
