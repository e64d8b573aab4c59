/* An account says whether a changed line that has code ran, and if not, why. */
#ifndef TWINCALL_MODEL_ACCOUNT_H
#define TWINCALL_MODEL_ACCOUNT_H

#include "model/remarks.h"

/* ACCOUNT_OPEN is 0, so that a line whose status was never set does not count as checked. */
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
  GPtrArray *changes; /* the changed symbols that it belongs to, as in Target.reaches */
  AccountStatus status;
  Cause cause;  /* with `reason`, why it is open */
  char *reason; /* or NULL */

  /* Keys of the parts of the line, such as the two arms of a ?:, that ran and that did not. They
   * are kept so that runs which each ran some parts can add up to the whole line. */
  GPtrArray *parts_run;
  GPtrArray *parts_open;
  double seconds; /* into the search when its last part ran; not written to JSON */
} Account;

extern const ItemType account_type;

/* In both, `accounts` may be NULL. */
unsigned accounts_count(const GPtrArray *accounts, AccountStatus status);
const Account *accounts_find_open(const GPtrArray *accounts, const char *change);

/* "old:file:line" or "new:file:line". */
char *account_place(bool is_old, const char *file, long long line);
GHashTable *accounts_by_place(const GPtrArray *accounts);

/* Adds what another run or another configuration saw of the same patch. Either list may be NULL. */
void accounts_join(GPtrArray **sum, const GPtrArray *more);

#endif
