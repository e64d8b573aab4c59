/* The command line of every command that builds revisions or writes reports. A run stores it, and
 * `replay` reads it again. */
#ifndef TWINCALL_MODEL_OPTIONS_H
#define TWINCALL_MODEL_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

enum { NOT_GIVEN = -1, MOST_SHARDS = 4096 };

/* A bit for each command, so that the table in options.c can say which commands take an option. */
typedef enum {
  FOR_CHECK = 1 << 0,
  FOR_FUZZ = 1 << 1,
  FOR_RUN = 1 << 2,
  FOR_EXPORT = 1 << 3,
  FOR_TRY = 1 << 4,
  FOR_REPAIR = 1 << 5,
  FOR_REPLAY = 1 << 6,
  FOR_MERGE = 1 << 7,
  FOR_REPORT = 1 << 8,
} Use;

typedef struct {
  const char *name;
  Use use;
  const char *operand;    /* the name of a required first argument, such as "DIR"; or NULL */
  const char *parameters; /* for --help, as are the next two */
  const char *summary;
  const char *examples;
} Syntax;

typedef enum { FORMAT_JSON, FORMAT_SARIF, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_COUNT } Format;

/* Where the --build command came from. It runs unconfined only if typed on this command line. */
typedef enum { FROM_COMMAND_LINE, FROM_OPTIONS_FILE, FROM_STORE } CommandOrigin;

typedef struct {
  const Syntax *syntax;
  GPtrArray *arguments; /* as typed */
  char *operand;
  char **words;       /* the other positional arguments, unless they are `files` */
  GPtrArray *command; /* for `run`, what follows "--"; other commands put that in `cflags` */

  char *base;
  char *head;
  gboolean no_merge_base;
  char *old_path;
  char *new_path;

  char **files;
  char *database_folder; /* -p */
  char *build_command;
  CommandOrigin build_origin;
  gboolean no_build;
  gboolean no_proof;
  char **excludes;
  char **variables; /* --env */
  GPtrArray *cflags;
  char **functions;
  char *harness;
  char **fixes;

  double seconds;      /* infinite if only --runs bounds the search */
  bool may_stop_early; /* neither --time nor --runs was given */
  gint64 runs;         /* or NOT_GIVEN */
  gint64 seed;
  gint64 jobs;
  gint64 max_findings;
  gint64 max_configurations; /* besides the first; each costs a build and search time */
  gint64 timeout;
  gint64 rss_limit_mb;
  char *corpus;
  char *dictionary;
  char *shard;
  gint64 shard_index; /* from 0 */
  gint64 shard_count;
  bool is_reproducible; /* the result must not depend on earlier runs or on the clock */

  char *proposer;
  char *agent;
  gint64 rounds;
  gint64 clean_runs;
  double command_timeout;

  gint64 ulps;
  double rel_tol;
  double abs_tol;
  gboolean signed_zero;
  gboolean strict_state;
  char **ignores;

  char *name; /* of an exported target */
  gboolean allows_inconclusive;
  unsigned allowed_causes; /* a bit for each Cause of a gap that leaves the exit status 0 */
  gboolean is_verbose;
  char *report_paths[FORMAT_COUNT]; /* "-" is stdout */
} Options;

/* `arguments` are those after the command's name. --help prints and exits. */
Options *options_parse(const Syntax *syntax, const GPtrArray *arguments, GError **error);

/* What .twincall/options may do with an option of this name, for one command. */
typedef enum { DEFAULT_REFUSED, DEFAULT_UNUSED, DEFAULT_SWITCH, DEFAULT_VALUE } DefaultUse;
DefaultUse options_use_of_default(const Syntax *syntax, const char *name);

/* Whether --exclude leaves out this path, which is named from the root. */
bool options_exclude(const Options *options, const char *path);

/* Whether there is one revision, and nothing to compare it with. */
bool options_are_single(const Options *options);

void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

#endif
