/* Each run's view of the paths that the call uses: which file, if any, a path leads to. */
#ifndef TWINCALL_LIBC_NAME_H
#define TWINCALL_LIBC_NAME_H

#include "file.h"

struct tc_name_state {
  struct tc_file *file; /* NULL if there is none */
  bool is_link;         /* symbolic; the file is its target */
  unsigned creations;
  uint32_t site;
};

enum tc_ending_of_path { TC_ENDS_IN_NAME, TC_ENDS_IN_SLASH, TC_ENDS_IN_DOT };

struct tc_name {
  const char *path;    /* without "./" and doubled slashes */
  const char *pattern; /* if it is temporary, what it was made from */
  int absence;         /* the errno for when there is no file */
  struct tc_name_state runs[TC_RUN_COUNT];

  /* When the sides run apart, names form a tree. The side's own folder has no parent. */
  struct tc_name *parent, *first_child, *next_sibling;
  struct tc_name *target; /* of a link */
  bool is_outside;
  bool is_blocked;               /* no folder holds it */
  enum tc_ending_of_path ending; /* as it was last spelled */
};

static inline struct tc_name_state *tc_name_state(struct tc_name *name) {
  return &name->runs[tc_this_run()];
}

/* Looks at the path if it is new, so the live side calls this before the real function. */
struct tc_name *tc_name(const char *path, const char *function);

/* relative.c. The same for a path that may start at a descriptor. */
struct tc_name *tc_relative_name(int directory, const char *path, const char *function);

/* The entry for a path, without looking at it. */
struct tc_name *tc_find_name(const char *path, bool *is_new);

/* Notes that the name led to this file before any run. */
void tc_bind_from_start(struct tc_name *name, struct tc_file *file, bool is_link);

/* A name that mkstemp has just made from a pattern, and which was therefore free. */
struct tc_name *tc_temporary_name(const char *path, const char *pattern);

/* Gives up: "calls <function> on <path> <complaint>". */
void tc_refuse_name(const struct tc_name *name, const char *function, const char *complaint);

/* Makes the name lead to a new and empty file or directory. The live side has done so already, and
 * passes a descriptor or -1. Without a name, the file is anonymous. */
struct tc_file *tc_create_file(struct tc_name *name, mode_t mode, int descriptor);

/* Makes the name lead where another does, or, with NULL, nowhere. */
void tc_rebind(struct tc_name *name, const struct tc_name *other);

/* How many names this run has added, moved or removed. */
unsigned tc_name_changes(void);

/* What a replay can expect, as an errno or 0, of asking for this access to the name's file, and of
 * adding or removing the name. */
int tc_predict_access(struct tc_name *name, int access, const char *function);
int tc_predict_change(struct tc_name *name, const char *function);

/* A request about a name, in the circumstances that decide its result. */
struct tc_question tc_name_question(struct tc_name *name, const char *function, int64_t detail);

/* The errno for a replay that looks for a file which is not there. */
int tc_absence_of(const struct tc_name *name);

#endif
