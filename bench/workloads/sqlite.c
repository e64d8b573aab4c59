/* Runs one SQLite statement in memory: it reads `size` rows through an index, groups them, and
 * writes a total for each group. */
#include "workload.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <twincall.h>

enum { SHOPS = 8 };

static sqlite3 *database;
static sqlite3_stmt *statement;

static void require(int status, int wanted) {
  if (status == wanted)
    return;
  fprintf(stderr, "SQLite: %s\n", sqlite3_errmsg(database));
  exit(2);
}

void workload_prepare(size_t size) {
  char *script = sqlite3_mprintf(
      "CREATE TABLE sales(id INTEGER PRIMARY KEY, shop, item, price);"
      "CREATE INDEX by_shop ON sales(shop);"
      "CREATE TABLE totals(item PRIMARY KEY, sales, sum);"
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) "
      "INSERT INTO sales SELECT i, i %% %d, 'item ' || i * 7919 %% 47, i * 31 %% 997 FROM n",
      (int)size * SHOPS, SHOPS);
  require(sqlite3_open(":memory:", &database), SQLITE_OK);
  require(sqlite3_exec(database, script, NULL, NULL, NULL), SQLITE_OK);
  sqlite3_free(script);
  require(sqlite3_prepare_v2(database,
                             "REPLACE INTO totals SELECT item, count(*), sum(price) FROM sales "
                             "WHERE shop = ? GROUP BY item",
                             -1, &statement, NULL),
          SQLITE_OK);
}

uint64_t workload_run(uint64_t number) {
#ifdef OLD
  require(sqlite3_bind_int(statement, 1, (int)(number % SHOPS)), SQLITE_OK);
#else
  require(sqlite3_bind_int64(statement, 1, (sqlite3_int64)(number % SHOPS)), SQLITE_OK);
#endif
  require(sqlite3_step(statement), SQLITE_DONE);
  require(sqlite3_reset(statement), SQLITE_OK);
  return (uint64_t)sqlite3_last_insert_rowid(database);
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
