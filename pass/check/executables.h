/* The project's own tools, tests and fuzz harnesses, which the worker runs beside the sequences. */
#ifndef TWINCALL_CHECK_EXECUTABLES_H
#define TWINCALL_CHECK_EXECUTABLES_H

#include "check.h"
#include "worker/executables.h"

struct executable {
  enum tc_executable_kind kind;
  const char *file;
  const char *name;   /* of its callable */
  struct entry entry; /* for where it starts; `reach` has its constructors' too */
  struct symbol *set_up;
  GPtrArray *constructors[TC_SIDES];

  /* What it reaches of the files that were compiled for it alone. */
  GPtrArray *own_code[TC_SIDES];
  GPtrArray *copies[TC_SIDES]; /* of the project's code, as from its headers */
  GPtrArray *cases;            /* of the new side */
  const json_t *new_names;     /* that the patch brings into its files; or NULL */
};

struct executables {
  GPtrArray *items;
  GPtrArray *watched; /* the entries of the public functions that tests and harnesses call */
  bool are_alone;     /* no target can be called, so there are no sequences */
};

/* executables.c: once the entries are chosen. A tool may become one. */
void choose_executables(struct check *check);
bool can_stand_alone(struct check *check, struct symbol *function); /* though no header has it */
struct entry *public_entry_of(const struct check *check, const struct symbol *function);

/* internals.c: the first before any unit is loaded, the second once privacy is known. */
void hide_internal_headers(const struct check *check);
void hide_internal_functions(struct check *check);
bool uses_variables(struct symbol *function);
bool has_changed_caller(const struct check *check, const struct symbol *function);

/* sketch.c: statements that call it; NULL for C++. */
char *sketch_call(const struct check *check, const struct entry *entry);

/* programs.c: loads, resolves and pairs the files of one executable. Its own definitions come
 * first, and are nobody else's. `prepare` gets each module as it is read. */
bool load_guest(struct check *check, const json_t *files, GPtrArray *const definitions[TC_SIDES],
                void (*prepare)(LLVMModuleRef module, void *context), void *context);

/* test_code.c */
void tame_test_code(LLVMModuleRef module, void *project_files);
void find_cases(struct executable *test);
void instrument_test(struct check *check, const struct executable *test);

/* command_words.c: lists that own their texts. */
struct command_words {
  GPtrArray *options;
  GPtrArray *words;
  GPtrArray *variables;
  bool takes_input;
};
struct command_words find_command_words(const struct executable *executable);

/* executable_rows.c */
void emit_executables(struct check *check);

/* harness.c: makes `code` report its calls of the entries, of which the first has `first_row`. */
struct watch {
  const GPtrArray *entries;
  guint first_row;
  GHashTable *rows; /* from each function that stands for an entry, on either side */
  bool is_of_executable;
};
void watch_code(struct check *check, const struct watch *watch, GPtrArray *const code[TC_SIDES]);
bool fits_frame(const struct check *check, const struct symbol *function);

#endif
