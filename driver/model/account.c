#include "model/account.h"

const char *const account_status_words[ACCOUNT_STATUS_COUNT] = {
    [ACCOUNT_OPEN] = "unaccounted", [ACCOUNT_RAN] = "ran",
    [ACCOUNT_PROVED] = "proved",    [ACCOUNT_UNREACHABLE] = "unreachable",
    [ACCOUNT_ADDED] = "added",      [ACCOUNT_EXCLUDED] = "excluded",
};

static const Field account_fields[] = {
    {"file", TEXT_AT(Account, file), .presence = REQUIRED},
    {"line", NUMBER_AT(Account, line), .presence = REQUIRED},
    {"is_old", FLAG_AT(Account, is_old), .presence = DEFAULTED},
    {"text", TEXT_AT(Account, text), .presence = DEFAULTED},
    {"function", TEXT_AT(Account, function), .presence = DEFAULTED},
    {"changes", TEXTS_AT(Account, changes), .presence = DEFAULTED},
    {"status", WORD_AT(Account, status, account_status_words), .presence = DEFAULTED},
    {"cause", WORD_AT(Account, cause, cause_words), .presence = OPTIONAL},
    {"reason", TEXT_AT(Account, reason), .presence = OPTIONAL},
    {"parts_run", TEXTS_AT(Account, parts_run), .presence = DEFAULTED},
    {"parts_open", TEXTS_AT(Account, parts_open), .presence = DEFAULTED},
    {NULL, REAL_AT(Account, seconds), .presence = DEFAULTED},
};
const ItemType account_type = ITEM_TYPE(Account, account_fields, NULL);

unsigned accounts_count(const GPtrArray *accounts, AccountStatus status) {
  unsigned count = 0;
  for (guint i = 0; accounts && i < accounts->len; i++)
    count += ((const Account *)accounts->pdata[i])->status == status;
  return count;
}

const Account *accounts_find_open(const GPtrArray *accounts, const char *change) {
  for (guint i = 0; accounts && i < accounts->len; i++) {
    const Account *account = accounts->pdata[i];
    if (account->status == ACCOUNT_OPEN && strings_contain(account->changes, change))
      return account;
  }
  return NULL;
}

char *account_place(bool is_old, const char *file, long long line) {
  return g_strdup_printf("%s:%s:%lld", is_old ? "old" : "new", file, line);
}

GHashTable *accounts_by_place(const GPtrArray *accounts) {
  GHashTable *places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  FOR_EACH (Account *, account, accounts)
    g_hash_table_insert(places, account_place(account->is_old, account->file, account->line),
                        account);
  return places;
}

static void join(Account *sum, const Account *more) {
  if (sum->status != ACCOUNT_OPEN &&
      (more->status == ACCOUNT_OPEN || more->status == ACCOUNT_RAN)) {
    sum->status = more->status;
    sum->cause = more->cause;
    text_set(&sum->reason, more->reason);
  }
  FOR_EACH (const char *, part, more->parts_open)
    strings_add_once(sum->parts_open, part);
  FOR_EACH (const char *, part, more->parts_run)
    strings_add_once(sum->parts_run, part);
  bool had_open_parts = sum->parts_open->len > 0;
  FOR_EACH (const char *, part, sum->parts_run)
    strings_remove(sum->parts_open, part);
  if (had_open_parts && sum->parts_open->len == 0) {
    sum->status = ACCOUNT_RAN;
    sum->cause = CAUSE_NONE;
    text_set(&sum->reason, NULL);
  }
}

void accounts_join(GPtrArray **sum, const GPtrArray *more) {
  if (!more)
    return;
  if (!*sum)
    *sum = items_new();
  g_autoptr(GHashTable) places = accounts_by_place(*sum);
  FOR_EACH (const Account *, account, more) {
    g_autofree char *place = account_place(account->is_old, account->file, account->line);
    Account *known = g_hash_table_lookup(places, place);
    if (known)
      join(known, account);
    else
      items_add_copy(*sum, account);
  }
}
