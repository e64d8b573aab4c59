/* The project's own tools, tests and fuzz harnesses, which the worker runs beside the sequences. */
#ifndef TWINCALL_CHECK_EXECUTABLES_H
#define TWINCALL_CHECK_EXECUTABLES_H

#include "check.h"
#include "worker/executables.h"

struct executable {
  enum tc_executable_kind kind;
  const char *file;
  const char *name;   /* of its callable */
  struct entry entry; /* for main or the harness; `reach` includes the constructors' */
  struct symbol *set_up;
  GPtrArray *constructors[TC_SIDES];

  /* The definitions that it reaches in the files that were compiled only for it. */
  GPtrArray *own_code[TC_SIDES];
  GPtrArray *copies[TC_SIDES]; /* project code compiled into it, as from a header */
  GPtrArray *cases;            /* the test cases, on the new side */
  const json_t *new_names;     /* names that the patch adds to its files; or NULL */
};

struct executables {
  GPtrArray *items;
  GPtrArray *watched; /* the entries of the public functions that tests and harnesses call */
  bool are_alone;     /* no target can be called, so there are no sequences */
};

/* executables.c. Call choose_executables after choose_entries. It may add a tool's main as an
 * entry. */
void choose_executables(struct check *check);
/* Whether a tool's function may be called directly, although no header declares it. */
bool can_stand_alone(struct check *check, struct symbol *function);
struct entry *public_entry_of(const struct check *check, const struct symbol *function);

/* internals.c. Hide the headers before any unit is loaded, and the functions once is_private is
 * set. */
void hide_internal_headers(const struct check *check);
void hide_internal_functions(struct check *check);
bool uses_variables(struct symbol *function);
bool has_changed_caller(const struct check *check, const struct symbol *function);

/* sketch.c: C statements that call the entry; NULL for a C++ function. */
char *sketch_call(const struct check *check, const struct entry *entry);

/* programs.c: loads, resolves and pairs the files of one executable. Its names resolve to its own
 * definitions before the project's, and no other code sees those. `prepare` gets each module as it
 * is read. */
bool load_guest(struct check *check, const json_t *files, GPtrArray *const definitions[TC_SIDES],
                void (*prepare)(LLVMModuleRef module, void *context), void *context);

/* test_code.c */
void tame_test_code(LLVMModuleRef module, void *project_files);
void find_cases(struct executable *test);
void instrument_test(struct check *check, const struct executable *test);

/* command_words.c. The arrays own their strings. */
struct command_words {
  GPtrArray *options;
  GPtrArray *words;
  GPtrArray *variables;
  bool takes_input;
};
struct command_words find_command_words(const struct executable *executable);

/* executable_rows.c */
void emit_executables(struct check *check);

/* harness.c: makes `code` report its calls of the entries. A row is an index into the plan's
 * callables, and `first_row` is that of the first entry. */
struct watch {
  const GPtrArray *entries;
  guint first_row;
  GHashTable *rows; /* each entry's function, on either side, to its row */
  bool is_of_executable;
};
void watch_code(struct check *check, const struct watch *watch, GPtrArray *const code[TC_SIDES]);
bool fits_frame(const struct check *check, const struct symbol *function);

#endif
