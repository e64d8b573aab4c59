/* Builds the worker of `twincall check`: both revisions as whole programs, side by side in one
 * module, each with its own state. docs/check-protocol.md says what goes in and comes out. */
#ifndef TWINCALL_CHECK_H
#define TWINCALL_CHECK_H

#include "twin.h"

#include <jansson.h>

#define PLAN_SYMBOL "__twincall_plan"

/* A function that the worker may call. */
struct entry {
  struct symbol *symbol; /* of the new revision */
  uint64_t flags;        /* tc_callable_flag */
  bool is_needed;        /* a target that reaches a change, or one that shares its state */
  char *obstacle;
  GHashTable *reach; /* the new definitions that it leads to */
  type_id signature[TC_SIDES];
};

struct check {
  struct twin twin;
  const json_t *plan;
  json_t *analysis;
  GPtrArray *definitions[TC_SIDES];
  GPtrArray *entries;
  GPtrArray *constructors[TC_SIDES];
};

void build_worker(LLVMModuleRef host, const char *plan_path);
void add_fuzzing_coverage(LLVMModuleRef host);

/* programs.c: loads both revisions, resolves their names and pairs their definitions. */
bool load_programs(struct check *check);
GHashTable *reach_of(struct symbol *symbol);

/* entries.c: chooses the targets, and the functions that set up state for them. */
void choose_entries(struct check *check);
bool is_called(const struct entry *entry);

/* arguments.c */
void examine_arguments(struct check *check, struct entry *entry, GHashTable *made_types);
GHashTable *find_made_types(struct check *check);

/* analysis.c */
bool is_project_code(const struct symbol *symbol);
json_t *json_text(const char *text);
void describe_changes(struct check *check);

/* probes.c */
LLVMValueRef add_probes(struct check *check, uint64_t *count);
GArray *collect_constants(struct check *check);

#endif
