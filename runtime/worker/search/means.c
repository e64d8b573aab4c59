/* Keeps large inputs from taking over the search. Each class of size has an account, and may spend
 * a share of what small inputs have cost. Effort is counted in steps, so that it is repeatable. */
#include "core/registry.h"
#include "search.h"
#include "worker/executables.h"

enum { EFFORT_OF_A_CALL = 256, EFFORT_OF_WARMING_UP = 1 << 18 };

static struct account {
  size_t most_bulk;
  double share;
  uint64_t spent;
  uint64_t *spent_on; /* for each callable */
} accounts[] = {{.most_bulk = 2 << 10, .share = 0.05},
                {.most_bulk = 20 << 10, .share = 0.04},
                {.most_bulk = 200 << 10, .share = 0.03},
                {.most_bulk = 2 * (size_t)TC_LONGEST_TEXT, .share = 0.02}};
enum { ACCOUNTS = sizeof accounts / sizeof *accounts };

static uint64_t other_effort;
static size_t large_number;

static struct account *account_for(size_t bulk) {
  for (size_t i = 0; i < ACCOUNTS; i++)
    if (bulk <= accounts[i].most_bulk)
      return &accounts[i];
  return NULL;
}

/* Each limit in the code near the change, such as a buffer size, adds to the share of its class.
 * Numbers up to 255 do not, as they are mostly characters and flags. */
static void open_accounts(void) {
  const struct tc_guide *guide = __twincall_plan.guide;
  const double share_of_limits = 0.3;
  for (size_t i = 0; i < guide->limit_count; i++)
    if (guide->limits[i] > UINT8_MAX)
      account_for(guide->limits[i])->share += share_of_limits / (double)guide->limit_count;
  for (size_t i = 0; i < ACCOUNTS; i++)
    accounts[i].spent_on = tc_keep((tc_count_all_callables() + 1) * sizeof(uint64_t));
}

static bool is_in_credit(const struct account *account) {
  return other_effort > EFFORT_OF_WARMING_UP &&
         (double)account->spent + (double)account->most_bulk / 16 <=
             account->share * (double)other_effort;
}

bool tc_can_afford(size_t bulk) {
  return account_for(bulk) && is_in_credit(account_for(bulk));
}

bool tc_has_had_its_share(const struct tc_callable *callable, size_t bulk) {
  const struct account *account = account_for(bulk);
  return account->spent_on[callable - __twincall_plan.callables] > account->spent / 3;
}

void tc_note_large_number(size_t number) {
  large_number = number;
}

bool tc_has_large_number(void) {
  return large_number > 0;
}

void tc_pay_for_input(struct tc_sides *sides, uint64_t effort) {
  if (other_effort == 0)
    open_accounts();
  const size_t bulk = tc_max(sides->peak_bulk, large_number);
  struct account *account = bulk > 0 && other_effort > 0 ? account_for(bulk) : NULL;
  effort += EFFORT_OF_A_CALL * (sides->call + 2) + sides->peak_bulk;
  *(account ? &account->spent : &other_effort) += effort;
  if (account)
    account->spent_on[sides->callable - __twincall_plan.callables] += effort;
  large_number = sides->peak_bulk = 0;
  sides->most_bulk = accounts->most_bulk;
  for (size_t i = 0; i < ACCOUNTS; i++)
    sides->most_bulk = is_in_credit(&accounts[i]) ? accounts[i].most_bulk : sides->most_bulk;
}
