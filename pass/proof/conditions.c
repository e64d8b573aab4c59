/* Conditions as ordered binary decision diagrams. A node is Z3's `ite` of a comparison and two
 * nodes. Comparisons are ordered as they were met, which keeps a diagram about as small as the
 * code that it comes from. */
#include "terms.h"

#include <string.h>

struct fork {
  term test;
  unsigned rank;
  term then;
  term otherwise;
};

struct decision {
  term operands[3];
  term result;
};

static GHashTable *forks;     /* by their terms */
static GHashTable *ranks;     /* of the comparisons, from 1 */
static GHashTable *decisions; /* that were made */
static term truths[2];

static guint hash_decision(const void *decision) {
  const term *operands = ((const struct decision *)decision)->operands;
  return (g_direct_hash(operands[0]) * 31 + g_direct_hash(operands[1])) * 8191 +
         g_direct_hash(operands[2]);
}

static gboolean is_same_decision(const void *a, const void *b) {
  return memcmp(a, b, offsetof(struct decision, result)) == 0;
}

term truth(bool value) {
  if (!forks) {
    forks = g_hash_table_new(NULL, NULL);
    ranks = g_hash_table_new(NULL, NULL);
    decisions = g_hash_table_new(hash_decision, is_same_decision);
    truths[false] = Z3_mk_false(z3);
    truths[true] = Z3_mk_true(z3);
  }
  return truths[value];
}

static term make_fork(struct fork fork) {
  if (fork.then == fork.otherwise)
    return fork.then;
  term made = Z3_mk_ite(z3, fork.test, fork.then, fork.otherwise);
  if (!g_hash_table_contains(forks, made))
    g_hash_table_insert(forks, made, g_memdup2(&fork, sizeof fork));
  return made;
}

term condition_of(term comparison) {
  if (comparison == truth(true) || comparison == truth(false))
    return comparison;
  if (!g_hash_table_contains(ranks, comparison))
    g_hash_table_insert(ranks, comparison, GUINT_TO_POINTER(g_hash_table_size(ranks) + 1));
  return make_fork((struct fork){comparison,
                                 GPOINTER_TO_UINT(g_hash_table_lookup(ranks, comparison)),
                                 truth(true), truth(false)});
}

static term split_on_first_test(const term operands[3]) {
  const struct fork *parts[3];
  struct fork first = {.rank = UINT_MAX};
  for (int i = 0; i < 3; i++) {
    parts[i] = g_hash_table_lookup(forks, operands[i]);
    if (parts[i] && parts[i]->rank < first.rank)
      first = *parts[i];
  }
  term then[3];
  term otherwise[3];
  for (int i = 0; i < 3; i++) {
    const bool depends = parts[i] && parts[i]->rank == first.rank;
    then[i] = depends ? parts[i]->then : operands[i];
    otherwise[i] = depends ? parts[i]->otherwise : operands[i];
  }
  first.then = decide_by(then[0], then[1], then[2]);
  first.otherwise = decide_by(otherwise[0], otherwise[1], otherwise[2]);
  return make_fork(first);
}

term decide_by(term condition, term then, term otherwise) {
  if (condition == truth(true) || then == otherwise)
    return then;
  if (condition == truth(false))
    return otherwise;
  if (then == truth(true) && otherwise == truth(false))
    return condition;
  struct decision decision = {{condition, then, otherwise}, NULL};
  const struct decision *known = g_hash_table_lookup(decisions, &decision);
  if (known)
    return known->result;
  count_step();
  if (why_given_up())
    return condition;
  decision.result = split_on_first_test(decision.operands);
  if (!why_given_up())
    g_hash_table_add(decisions, g_memdup2(&decision, sizeof decision));
  return decision.result;
}

term both(term a, term b) {
  return a == b ? a : decide_by(a, b, truth(false));
}

term either(term a, term b) {
  return a == b ? a : decide_by(a, truth(true), b);
}

term negation(term a) {
  return decide_by(a, truth(false), truth(true));
}

bool implies(term a, term b) {
  return a == b || decide_by(a, b, truth(true)) == truth(true);
}

static void add_fact(GPtrArray *facts, term fact) {
  if (fact != truth(true) && !g_ptr_array_find(facts, fact, NULL))
    g_ptr_array_add(facts, fact);
}

void add_conjuncts(GPtrArray *facts, term condition) {
  for (const struct fork *fork; (fork = g_hash_table_lookup(forks, condition));) {
    if (fork->then != truth(false) && fork->otherwise != truth(false))
      break;
    const bool holds = fork->otherwise == truth(false);
    add_fact(facts, holds ? condition_of(fork->test) : negation(condition_of(fork->test)));
    condition = holds ? fork->then : fork->otherwise;
  }
  add_fact(facts, condition);
}
