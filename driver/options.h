/* The command line of `twincall check`. A run stores it, and `replay` reads it again. */
#ifndef TWINCALL_OPTIONS_H
#define TWINCALL_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

enum { NOT_GIVEN = -1 };

typedef struct {
  GPtrArray *arguments; /* as typed */

  char *base;
  char *head;
  char *old_path;
  char *new_path;

  char **files;
  char *database_folder; /* -p */
  char *build_command;
  GPtrArray *cflags;
  char **functions;

  double seconds; /* infinite if only --runs bounds the search */
  gint64 runs;    /* or NOT_GIVEN */
  gint64 seed;
  gint64 jobs;
  gint64 max_findings;
  gint64 timeout;
  gint64 rss_limit_mb;
  char *corpus;
  char *dictionary;
  bool is_reproducible; /* the result must not depend on earlier runs or on the clock */

  gint64 ulps;
  double rel_tol;
  double abs_tol;
  gboolean signed_zero;
  gboolean strict_state;
  char **ignores;

  gboolean allows_inconclusive;
  char *json_path;
} Options;

/* `arguments` are those after the command's name. --help prints and exits. */
Options *options_parse(const GPtrArray *arguments, GError **error);

void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

#endif
