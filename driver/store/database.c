#include "store/database.h"

#include "store/workspace.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

#include <sqlite3.h>
#include <string.h>

enum { APPLICATION_ID = 0x7477696e /* "twin" */, BUSY_TIMEOUT_MS = 60000 };

/* Step N takes a file from version N to the next. A released step never changes. */
static const char *const migrations[] = {
    "CREATE TABLE runs ("
    "  id INTEGER PRIMARY KEY,"
    "  started TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,"
    "  folder BLOB NOT NULL,"
    "  arguments BLOB NOT NULL,"
    "  base TEXT,"
    "  verdict TEXT,"
    "  report TEXT);"
    "CREATE TABLE findings ("
    "  id TEXT NOT NULL,"
    "  run INTEGER NOT NULL REFERENCES runs,"
    "  finding TEXT NOT NULL,"
    "  PRIMARY KEY (id, run));",

    /* Two copies of one file must name their old runs alike, or a merge would double them. */
    "ALTER TABLE runs ADD COLUMN command TEXT NOT NULL DEFAULT 'check';"
    "ALTER TABLE runs ADD COLUMN uid TEXT;"
    "UPDATE runs SET uid = digest(id, started, folder, arguments, base, report);"
    "CREATE UNIQUE INDEX runs_by_uid ON runs (uid);"
    "CREATE INDEX findings_by_run ON findings (run);",
};

enum { SCHEMA_VERSION = G_N_ELEMENTS(migrations) };

struct Database {
  sqlite3 *handle;
  char *project;
  char *path;
  sqlite3_int64 run;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool fail_as_damaged(const Database *database, const char *why, GError **error) {
  return FAIL(error,
              "the database %s is damaged (%s). It was left as it is; move it away to start "
              "a new one",
              database->path, why);
}

static bool fail_with_last_error(const Database *database, GError **error) {
  int code = sqlite3_errcode(database->handle);
  const char *why = sqlite3_errmsg(database->handle);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
    return fail_as_damaged(database, why, error);
  return FAIL(error, "cannot use the database %s: %s", database->path, why);
}

/* NULL on failure, which the bind and step functions pass on. */
static sqlite3_stmt *prepare(const Database *database, const char *sql) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
  return statement;
}

static bool finish(const Database *database, sqlite3_stmt *statement, GError **error) {
  return sqlite3_step(statement) == SQLITE_DONE || fail_with_last_error(database, error);
}

static bool execute(const Database *database, const char *sql, GError **error) {
  return sqlite3_exec(database->handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
         fail_with_last_error(database, error);
}

static const char *column_text(sqlite3_stmt *row, int column) {
  return (const char *)sqlite3_column_text(row, column);
}

/* An empty file has version 0. */
static bool inspect(const Database *database, int *version, GError **error) {
  g_autoptr(sqlite3_stmt) row =
      prepare(database, "SELECT user_version, application_id, quick_check,"
                        "  (SELECT count(*) FROM sqlite_master) "
                        "FROM pragma_user_version, pragma_application_id, pragma_quick_check");
  if (sqlite3_step(row) != SQLITE_ROW)
    return fail_with_last_error(database, error);
  *version = sqlite3_column_int(row, 0);
  if (*version > SCHEMA_VERSION)
    return FAIL(error,
                "the database %s is from a newer twincall: its schema is version %d, and "
                "this one knows %d. Upgrade twincall, or move the file away",
                database->path, *version, SCHEMA_VERSION);
  if (g_strcmp0(column_text(row, 2), "ok") != 0)
    return fail_as_damaged(database, "it fails SQLite's integrity check", error);
  bool is_empty = sqlite3_column_int(row, 3) == 0;
  if (is_empty)
    *version = 0;
  return is_empty || (sqlite3_column_int(row, 1) == APPLICATION_ID && *version > 0) ||
         fail_as_damaged(database, "it is not twincall's", error);
}

static void sql_digest(sqlite3_context *context, int count, sqlite3_value **values) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  for (int i = 0; i < count; i++) {
    const guchar *bytes = sqlite3_value_blob(values[i]);
    g_checksum_update(sum, bytes, sqlite3_value_bytes(values[i]));
    g_checksum_update(sum, (const guchar *)"", 1);
  }
  sqlite3_result_text(context, g_strdup(g_checksum_get_string(sum)), -1, g_free);
}

/* Looks again under the write lock, since another run may have come first. */
static bool migrate(const Database *database, GError **error) {
  sqlite3_create_function(database->handle, "digest", -1, SQLITE_UTF8, NULL, sql_digest, NULL,
                          NULL);
  int version = 0;
  if (!execute(database, "BEGIN IMMEDIATE", error) || !inspect(database, &version, error))
    return false;
  for (; version < SCHEMA_VERSION; version++)
    if (!execute(database, migrations[version], error))
      return false;
  g_autofree char *stamp =
      g_strdup_printf("PRAGMA user_version = %d; PRAGMA application_id = %d; COMMIT",
                      SCHEMA_VERSION, APPLICATION_ID);
  return execute(database, stamp, error);
}

static bool bring_up_to_date(const Database *database, GError **error) {
  int version = 0;
  return inspect(database, &version, error) &&
         (version == SCHEMA_VERSION || migrate(database, error));
}

Database *database_open(const char *project, GError **error) {
  g_autoptr(Database) database = g_new0(Database, 1);
  database->project = g_strdup(project);
  database->path = workspace_database_path(project);
  if (sqlite3_open(database->path, &database->handle) != SQLITE_OK) {
    fail_with_last_error(database, error);
    return NULL;
  }
  sqlite3_busy_timeout(database->handle, BUSY_TIMEOUT_MS);
  return bring_up_to_date(database, error) ? g_steal_pointer(&database) : NULL;
}

Database *database_open_copy(const char *path, GError **error) {
  g_autoptr(Database) original = g_new0(Database, 1);
  g_autoptr(Database) copy = g_new0(Database, 1);
  original->path = g_strdup(path);
  copy->path = g_strdup(path);
  g_autofree char *absolute = path_resolve(path, NULL); /* so that no name is special to SQLite */
  int version = 0;
  if (sqlite3_open_v2(absolute, &original->handle, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK) {
    fail_with_last_error(original, error);
    return NULL;
  }
  sqlite3_busy_timeout(original->handle, BUSY_TIMEOUT_MS);
  if (!inspect(original, &version, error))
    return NULL;
  sqlite3_open("", &copy->handle);
  sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", original->handle, "main");
  int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
  sqlite3_backup_finish(backup);
  if (result != SQLITE_DONE) {
    (void)FAIL(error, "cannot read the database %s: %s", path, sqlite3_errstr(result));
    return NULL;
  }
  return bring_up_to_date(copy, error) ? g_steal_pointer(&copy) : NULL;
}

void database_close(Database *database) {
  sqlite3_close(database->handle);
  g_free(database->project);
  g_free(database->path);
  g_free(database);
}

bool database_begin_run(Database *database, const Options *options, const char *base,
                        GError **error) {
  g_autofree char *here = path_resolve(".", NULL);
  const char *below = path_below(database->project, here);
  const char *folder = below ? below : ".";
  g_autoptr(GString) packed = strings_pack(options->arguments);
  g_autoptr(sqlite3_stmt) insert =
      prepare(database, "INSERT INTO runs (folder, arguments, base, command, uid) "
                        "VALUES (?, ?, ?, ?, lower(hex(randomblob(16))))");
  sqlite3_bind_blob64(insert, 1, folder, strlen(folder), SQLITE_STATIC);
  sqlite3_bind_blob64(insert, 2, packed->str, packed->len, SQLITE_STATIC);
  sqlite3_bind_text(insert, 3, base, -1, SQLITE_STATIC);
  sqlite3_bind_text(insert, 4, options->syntax->name, -1, SQLITE_STATIC);
  if (!finish(database, insert, error))
    return false;
  database->run = sqlite3_last_insert_rowid(database->handle);
  return true;
}

/* Runs a statement whose parameters are `word`, `value` as text, and the current run. */
static bool write_json(const Database *database, const char *sql, const char *word,
                       const json_t *value, GError **error) {
  g_autofree char *text = json_print(value, JSON_COMPACT);
  g_autoptr(sqlite3_stmt) statement = prepare(database, sql);
  sqlite3_bind_text(statement, 1, word, -1, SQLITE_STATIC);
  sqlite3_bind_text(statement, 2, text, -1, SQLITE_STATIC);
  sqlite3_bind_int64(statement, 3, database->run);
  return finish(database, statement, error);
}

bool database_add_finding(Database *database, const Finding *finding, GError **error) {
  g_autoptr(json_t) json = item_to_json(finding);
  return write_json(database, "REPLACE INTO findings (id, finding, run) VALUES (?, ?, ?)",
                    finding->id, json, error);
}

static const char update_run[] = "UPDATE runs SET verdict = ?, report = ? WHERE id = ?";

bool database_describe_run(Database *database, const Settings *settings, GError **error) {
  g_autoptr(json_t) json = json_pack("{so}", "configuration", item_to_json(settings));
  return write_json(database, update_run, NULL, json, error);
}

bool database_end_run(Database *database, const Report *report, GError **error) {
  g_autoptr(json_t) json = item_to_json(report);
  return write_json(database, update_run, verdict_words[report->verdict], json, error);
}

/* Hands each row of a query on `source` to a statement on `database`, as its parameters. */
static bool copy_rows(const Database *database, const char *insertion, const Database *source,
                      const char *query, GError **error) {
  g_autoptr(sqlite3_stmt) row = prepare(source, query);
  g_autoptr(sqlite3_stmt) insert = prepare(database, insertion);
  int result = SQLITE_OK;
  while ((result = sqlite3_step(row)) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count(row); i++)
      sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
    if (!finish(database, insert, error))
      return false;
    sqlite3_reset(insert);
  }
  return result == SQLITE_DONE || fail_with_last_error(source, error);
}

static unsigned count_runs(const Database *database) {
  g_autoptr(sqlite3_stmt) row = prepare(database, "SELECT count(*) FROM runs");
  return sqlite3_step(row) == SQLITE_ROW ? (unsigned)sqlite3_column_int(row, 0) : 0;
}

/* A run that was copied while it ran may have ended since, and its findings have only grown. */
bool database_import(Database *database, Database *source, unsigned *added, GError **error) {
  if (!execute(database, "BEGIN IMMEDIATE", error))
    return false;
  unsigned before = count_runs(database);
  bool ok =
      copy_rows(database,
                "INSERT INTO runs (uid, started, folder, arguments, base, command, verdict, "
                "report) VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (uid) DO UPDATE SET verdict = excluded.verdict, report = "
                "excluded.report WHERE verdict IS NULL AND excluded.report IS NOT NULL",
                source,
                "SELECT uid, started, folder, arguments, base, command, verdict, report FROM runs "
                "ORDER BY id",
                error) &&
      copy_rows(database,
                "INSERT INTO findings (id, finding, run) SELECT ?, ?, id FROM runs WHERE uid = ? "
                "ON CONFLICT (id, run) DO UPDATE SET finding = excluded.finding WHERE "
                "length(excluded.finding) > length(finding)",
                source, "SELECT findings.id, finding, uid FROM findings JOIN runs ON runs.id = run",
                error);
  *added += count_runs(database) - before;
  return ok && execute(database, "COMMIT", error);
}

static json_t *column_json(sqlite3_stmt *row, int column) {
  const char *text = column_text(row, column);
  return text ? json_parse(text, strlen(text), NULL) : NULL;
}

static void stored_run_free(void *data) {
  StoredRun *run = data;
  g_free(run->uid);
  item_free(run->report);
  g_free(run);
}

/* A report without its targets cannot vouch for anything, so it counts as unfinished. */
static Report *read_report(sqlite3_stmt *row) {
  g_autoptr(json_t) json = column_json(row, 2);
  bool has_ended = sqlite3_column_int(row, 1);
  if (!has_ended)
    json_object_set_new(json, "findings", column_json(row, 3));
  Report *report = item_from_json(&report_type, json, NULL);
  if (report)
    report->is_partial = !has_ended || !json_is_array(json_object_get(json, "targets"));
  return report;
}

GPtrArray *database_runs(Database *database, GError **error) {
  g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(stored_run_free);
  g_autoptr(sqlite3_stmt) row = prepare(
      database, "SELECT uid, verdict IS NOT NULL, report, (SELECT '[' || group_concat(finding) || "
                "']' FROM findings WHERE run = runs.id AND verdict IS NULL) "
                "FROM runs WHERE report IS NOT NULL ORDER BY started DESC, id DESC");
  int result = SQLITE_OK;
  while ((result = sqlite3_step(row)) == SQLITE_ROW) {
    StoredRun run = {g_strdup(text_or_empty(column_text(row, 0))), read_report(row)};
    g_ptr_array_add(runs, g_memdup2(&run, sizeof run));
    if (!run.report) {
      fail_as_damaged(database, "a report cannot be read", error);
      return NULL;
    }
  }
  return result == SQLITE_DONE || fail_with_last_error(database, error) ? g_steal_pointer(&runs)
                                                                        : NULL;
}

static void stored_finding_free(void *data) {
  StoredFinding *stored = data;
  item_free(stored->finding);
  g_free(stored->time);
  g_free(stored->folder);
  g_free(stored->base);
  g_free(stored->command);
  g_ptr_array_unref(stored->arguments);
  g_free(stored);
}

static StoredFinding *read_row(sqlite3_stmt *row) {
  g_autoptr(json_t) json = column_json(row, 0);
  const char *arguments = sqlite3_column_blob(row, 4);
  StoredFinding *stored = g_new(StoredFinding, 1);
  *stored =
      (StoredFinding){.finding = item_from_json(&finding_type, json, NULL),
                      .time = g_strdup(column_text(row, 1)),
                      .folder = g_strdup(column_text(row, 2)),
                      .base = g_strdup(column_text(row, 3)),
                      .command = g_strdup(column_text(row, 5)),
                      .arguments = strings_unpack(arguments, (size_t)sqlite3_column_bytes(row, 4))};
  return stored;
}

GPtrArray *database_findings(Database *database, GError **error) {
  g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(stored_finding_free);
  g_autoptr(sqlite3_stmt) row =
      prepare(database, "SELECT finding, started, folder, base, arguments, command, max(printf('%s "
                        "%020d', started, run)) AS latest "
                        "FROM findings JOIN runs ON runs.id = run "
                        "GROUP BY findings.id ORDER BY latest DESC, findings.id");
  int result = SQLITE_OK;
  while ((result = sqlite3_step(row)) == SQLITE_ROW) {
    StoredFinding *stored = read_row(row);
    g_ptr_array_add(findings, stored);
    if (!stored->finding) {
      fail_as_damaged(database, "a finding cannot be read", error);
      return NULL;
    }
  }
  return result == SQLITE_DONE || fail_with_last_error(database, error) ? g_steal_pointer(&findings)
                                                                        : NULL;
}

static bool keep_just_one(GPtrArray *findings, const char *id, GError **error) {
  for (guint i = findings->len; i-- > 0;) {
    const StoredFinding *stored = findings->pdata[i];
    if (!*id || !g_str_has_prefix(stored->finding->id, id))
      g_ptr_array_remove_index(findings, i);
  }
  if (findings->len == 0)
    return FAIL(error, "no stored finding has the id '%s'; 'twincall list' shows them all", id);
  return findings->len == 1 ||
         FAIL(error, "%u findings begin with '%s'; give more of the id", findings->len, id);
}

GPtrArray *database_read_findings(const char *project, const char *id, GError **error) {
  g_autofree char *path = workspace_database_path(project);
  g_autoptr(GPtrArray) findings = NULL;
  if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(Database) database = database_open(project, error);
    findings = database ? database_findings(database, error) : NULL;
  } else {
    findings = g_ptr_array_new();
  }
  return findings && (!id || keep_just_one(findings, id, error)) ? g_steal_pointer(&findings)
                                                                 : NULL;
}
