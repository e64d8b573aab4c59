/* Runs and findings in SQLite. docs/storage.md describes the schema. Every write is one
 * transaction, so a killed run leaves the file whole, and several runs may share it. */
#ifndef TWINCALL_STORE_DATABASE_H
#define TWINCALL_STORE_DATABASE_H

#include "model/options.h"
#include "model/report.h"

typedef struct Database Database;

typedef struct {
  Finding *finding;
  char *time;   /* of the last run that met it, as is the rest */
  char *folder; /* where that run was started, below the project */
  char *base;   /* the commit of its old side, or NULL */
  char *command;
  GPtrArray *arguments;
} StoredFinding;

typedef struct {
  char *uid;
  Report *report;
} StoredRun;

/* Creates the file if there is none. One that is damaged or too new is refused, untouched. */
Database *database_open(const char *project, GError **error);
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* A run in the current folder, whose old side is the commit `base`, or NULL. The next three calls
 * refer to it. A finding replaces one of the run that has its id. */
bool database_begin_run(Database *database, const Options *options, const char *base,
                        GError **error);
/* Stores what is being checked, so that `merge` can use a run that never ends. */
bool database_describe_run(Database *database, const Settings *settings, GError **error);
bool database_add_finding(Database *database, const Finding *finding, GError **error);
bool database_end_run(Database *database, const Report *report, GError **error);

/* A private copy of another file, migrated. That file is only read. */
Database *database_open_copy(const char *path, GError **error);

/* Adds the runs and findings of `source` that it lacks, and counts those runs. */
bool database_import(Database *database, Database *source, unsigned *added, GError **error);

/* A StoredRun for each run that has a report, the latest first. */
GPtrArray *database_runs(Database *database, GError **error);

/* Each finding once, the latest first. */
GPtrArray *database_findings(Database *database, GError **error);

/* The same without creating anything. With an `id`, or its start, just that one, or an error. */
GPtrArray *database_read_findings(const char *project, const char *id, GError **error);

#endif
