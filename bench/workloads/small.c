/* A call that writes two words of a state of `size` bytes.
 *
 * The accounts in use are spread over the whole state but are few, so that they fit in the cache
 * and the TLB at any size: what grows with the state is then twincall's cost, not the memory's. */
#include "workload.h"

#include <string.h>
#include <twincall.h>

enum { BUSY_ACCOUNTS = 16, ACCOUNTS_PER_CACHE_LINE = 4 };

static struct account {
  uint64_t balance;
  uint64_t deposits;
} *accounts;
static size_t stride;

void workload_prepare(size_t size) {
  /* A stride that is a power of two would put all busy accounts in one cache set. */
  stride = size / sizeof *accounts / BUSY_ACCOUNTS;
  if (stride > ACCOUNTS_PER_CACHE_LINE)
    stride -= ACCOUNTS_PER_CACHE_LINE;
  accounts = allocate_input(size + sizeof *accounts);
  memset(accounts, 1, size + sizeof *accounts); /* every page is really there */
}

uint64_t workload_run(uint64_t number) {
  struct account *account = &accounts[number % BUSY_ACCOUNTS * stride];
#ifdef OLD
  account->balance += number;
  account->deposits++;
  return account->balance;
#else
  account->deposits++;
  return account->balance += number;
#endif
}

TWINCALL_DIFF uint64_t workload_marked(uint64_t number) {
  return workload_run(number);
}
