/* What became of each changed line that has code. */
#ifndef TWINCALL_MODEL_ACCOUNT_H
#define TWINCALL_MODEL_ACCOUNT_H

#include "model/remarks.h"

/* The zero value claims nothing. */
typedef enum {
  ACCOUNT_OPEN, /* it is not accounted for */
  ACCOUNT_RAN,
  ACCOUNT_PROVED,
  ACCOUNT_UNREACHABLE,
  ACCOUNT_ADDED,
  ACCOUNT_EXCLUDED,
  ACCOUNT_STATUS_COUNT
} AccountStatus;
extern const char *const account_status_words[ACCOUNT_STATUS_COUNT];

typedef struct {
  Item item;
  char *file;
  long long line;
  bool is_old; /* the line is one of the old revision */
  char *text;
  char *function;
  GPtrArray *changes; /* the names under which targets reach it */
  AccountStatus status;
  Cause cause;  /* with `reason`, why it is open */
  char *reason; /* or NULL */

  /* A line may have several stretches of code, and different runs may each run some. */
  GPtrArray *parts_run;
  GPtrArray *parts_open;
  double seconds; /* of search, after which all had run; JSON does not hold it */
} Account;

extern const ItemType account_type;

/* Both take NULL. */
unsigned accounts_count(const GPtrArray *accounts, AccountStatus status);
const Account *accounts_find_open(const GPtrArray *accounts, const char *change);

/* "old:file:line" or "new:file:line". */
char *account_place(bool is_old, const char *file, long long line);
GHashTable *accounts_by_place(const GPtrArray *accounts);

/* Adds what another run or another configuration saw of the same patch. Either list may be NULL. */
void accounts_join(GPtrArray **sum, const GPtrArray *more);

#endif
