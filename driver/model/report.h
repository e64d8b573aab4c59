/* The result of a command. docs/reports.md describes the fields as JSON has them. */
#ifndef TWINCALL_MODEL_REPORT_H
#define TWINCALL_MODEL_REPORT_H

#include "model/account.h"
#include "model/finding.h"
#include "model/verdict.h"

enum { REPORT_SCHEMA = 1 };

/* What an input of --fixes did. */
typedef struct {
  Item item;
  char *file;
  char *old; /* the fault that ended each side, or NULL */
  char *new;
  bool is_fixed;
} FixResult;

typedef enum {
  PROPOSAL_INCONCLUSIVE,
  PROPOSAL_CONFIRMED,
  PROPOSAL_NO_DIFFERENCE,
  PROPOSAL_FAULTS_THE_OLD_SIDE,
  PROPOSAL_MALFORMED,
} ProposalOutcome;

typedef struct {
  Item item;
  long long number;
  char *name;
  long long line; /* or NO_NUMBER */
  ProposalOutcome outcome;
  char *reason;        /* or NULL */
  GPtrArray *findings; /* ids */
} ProposalResult;

typedef struct {
  Item item;
  char *file;
  GPtrArray *flags;
} CompiledFile;

/* What was checked, and how: the report's `configuration`. */
typedef struct {
  Item item;
  char *old; /* NULL if there is one revision */
  char *new;
  char *sources; /* where the list of files came from */
  GPtrArray *files;
  GPtrArray *cflags;
  char *compiler;
  GPtrArray *sanitizers;
  GPtrArray *further;
  GPtrArray *executables; /* the tools, tests and harnesses of the project that were run */
  Answer confined;

  /* Any of these may be NULL. */
  char *harness;
  char *found;
  char *shard; /* such as "2/8" */
  char *digest;
  char *root;
  char *build; /* with `tests`, the commands of `twincall run` */
  GPtrArray *tests;

  /* The budget. Without a search, the integers are NO_NUMBER. */
  long long seed;
  long long jobs;
  double time;    /* NaN for no limit */
  long long runs; /* NO_NUMBER for no limit */
  long long timeout;
  long long rss_limit_mb;

  long long ulps;
  double rel_tol;
  double abs_tol;
  bool signed_zero;
  bool strict_state;
  GPtrArray *ignore;
} Settings;

typedef struct {
  Item item;
  long long schema;
  char *command;
  Verdict verdict;
  long long runs;
  GPtrArray *targets; /* of Row */
  GPtrArray *findings;
  GPtrArray *accepted;
  GPtrArray *waivers;
  GPtrArray *fixes;
  GPtrArray *notes;
  GPtrArray *changed;       /* names */
  GPtrArray *accounts;      /* one for each changed line; NULL for replay, try and fuzz */
  GPtrArray *lines_not_run; /* of SourceLine */
  GPtrArray *diff;          /* of DiffFile */
  GPtrArray *proposals;
  Settings *settings; /* or NULL */
  Curve *progress;    /* or NULL */
  bool is_partial;    /* its run did not finish, so it has only settings and findings */
} Report;

extern const ItemType fix_result_type;
extern const ItemType proposal_result_type;
extern const ItemType compiled_file_type;
extern const ItemType settings_type;
extern const ItemType report_type;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, item_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, item_free)

/* The new report is empty. Its verdict is inconclusive until report_judge is called. */
Report *report_new(const char *command);
void report_judge(Report *report);

/* A bit for the cause of each gap and of each line that is not accounted for. */
unsigned report_causes(const Report *report);

/* Whether it is about one revision, so that a finding's `old` says nothing. */
bool report_is_single(const Report *report);

const char *proposal_outcome_word(ProposalOutcome outcome);

#endif
