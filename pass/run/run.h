/* A shadow build for `twincall run`, in which changes choose the targets. */
#ifndef TWINCALL_RUN_H
#define TWINCALL_RUN_H

#include "clones/twin.h"

#include <jansson.h>

struct run {
  char *folder;
  char *tree;
  json_t *plan;
  char *options; /* for the runtime; they go into the program, whose environment may be cleared */
  GRegex *test_paths;
  GString *events;

  bool has_old_build; /* of this very file */
  bool has_other_file_effects;
  const struct unit *tests; /* the old side's copy of the new tests, or NULL */
  const char *doubt;        /* why a difference in this file would prove nothing, or NULL */
};

/* plan.c. Both report their own errors. */
struct run *run_open(LLVMModuleRef module, const char *folder);
void run_close(struct run *run, LLVMModuleRef module);
void run_locate_symbols(const struct run *run, const struct unit *unit);
char *run_path_in_tree(const struct run *run, const char *path); /* NULL if it is elsewhere */
bool run_plan_lists(const struct run *run, const char *list, const char *name);
bool run_is_changed_file(const struct run *run, const char *path);
bool run_is_changed_line(const struct run *run, const char *path, unsigned line);
bool run_may_pair(const struct run *run, const struct symbol *new, const struct symbol *old);
void run_add_event(struct run *run, json_t *event);

/* tests.c: gives the old side the new revision's tests, from a second copy of the module. */
bool has_test_code(const struct unit *unit);
void share_tests(struct twin *twin, struct unit *copy);

/* targets.c. The first comes before find_changes, the second once the units are linked. */
void note_changed_constants(const struct twin *twin);
void choose_targets(struct twin *twin);

/* account.c: tells the driver what changed, and has each changed line say when it runs. */
bool has_changed_lines(const struct run *run, const struct symbol *function);
bool is_part_of_patch(const struct run *run, const struct symbol *symbol);
void account_for_changes(struct twin *twin);

#endif
