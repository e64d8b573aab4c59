/* Keeps large inputs from taking over the search. Effort is counted in steps, so that the search is
 * the same on every run. */
#include "search.h"

enum { EFFORT_OF_A_CALL = 256, EFFORT_OF_BULK = 1, EFFORT_OF_WARMING_UP = 1 << 18 };

static struct account {
  size_t most_bulk;
  double share;
  uint64_t spent;
} accounts[] = {
    {2 << 10, 0.06, 0}, {20 << 10, 0.04, 0}, {200 << 10, 0.03, 0}, {2 * TC_LONGEST_TEXT, 0.02, 0}};
enum { ACCOUNTS = sizeof accounts / sizeof *accounts };

static uint64_t other_effort;
static size_t large_number;

static struct account *account_for(size_t bulk) {
  for (size_t i = 0; i < ACCOUNTS; i++)
    if (bulk <= accounts[i].most_bulk)
      return &accounts[i];
  return NULL;
}

/* A further share goes to the sizes that the code near the change knows. */
static void share_out(void) {
  const struct tc_guide *guide = __twincall_plan.guide;
  const double share_of_limits = 0.3;
  for (size_t i = 0; i < guide->limit_count; i++)
    account_for(guide->limits[i])->share += share_of_limits / (double)guide->limit_count;
}

static bool is_in_credit(const struct account *account) {
  return other_effort > EFFORT_OF_WARMING_UP &&
         (double)(account->spent + account->most_bulk / 16) <=
             account->share * (double)other_effort;
}

bool tc_can_afford(size_t bulk) {
  return account_for(bulk) && is_in_credit(account_for(bulk));
}

void tc_note_large_number(size_t number) {
  large_number = number;
}

bool tc_has_large_number(void) {
  return large_number > 0;
}

void tc_pay_for_input(struct tc_sides *sides) {
  static uint64_t effort_before;
  if (other_effort == 0)
    share_out();
  const size_t bulk = tc_max(sides->bulk, large_number);
  struct account *account = bulk > 0 && other_effort > 0 ? account_for(bulk) : NULL;
  *(account ? &account->spent : &other_effort) += sides->effort - effort_before +
                                                  EFFORT_OF_A_CALL * (sides->call + 2) +
                                                  EFFORT_OF_BULK * sides->bulk;
  effort_before = sides->effort;
  large_number = 0;
  sides->most_bulk = accounts->most_bulk;
  for (size_t i = 0; i < ACCOUNTS; i++)
    sides->most_bulk = is_in_credit(&accounts[i]) ? accounts[i].most_bulk : sides->most_bulk;
}
