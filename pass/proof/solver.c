/* Puts questions to Z3, and keeps the prover within its limits. */
#include "terms.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_MEBIBYTES = 2048,
  MOST_STEPS = 3000000, /* of one attempt */
  STEPS_BETWEEN_CLOCKS = 4096,
  SECONDS_OF_GRACE = 2,
};

/* In Z3's own steps, so that the answer does not depend on the machine. */
static const unsigned limits_of_effort[] = {[GLANCE] = 150000, [FULL_EFFORT] = 3000000};

Z3_context z3;
static Z3_tactic tactic;
static Z3_model example;
static double deadline;
static unsigned steps;
static char *reason;

static double seconds_used(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

/* Without an answer from this process, nothing counts as proved. */
static void end_on_error(Z3_context context, Z3_error_code code) {
  fprintf(stderr, "Z3: %s\n", Z3_get_error_msg(context, code));
  _exit(1);
}

static void lower_limit(int resource, rlim_t most) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0)
    return;
  limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

static rlim_t bytes_mapped(void) {
  g_autofree char *sizes = NULL;
  return g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL)
             ? g_ascii_strtoull(sizes, NULL, 10) * (rlim_t)getpagesize()
             : (rlim_t)MOST_MEBIBYTES << 20;
}

static Z3_tactic kept(Z3_tactic made) {
  Z3_tactic_inc_ref(z3, made);
  return made;
}

void solver_open(double seconds) {
  deadline = seconds_used() + seconds;
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_CPU, (rlim_t)deadline + SECONDS_OF_GRACE);
  lower_limit(RLIMIT_AS, bytes_mapped() + ((rlim_t)MOST_MEBIBYTES << 20));
  Z3_global_param_set("smt.relevancy", "0"); /* it only slows the search for an example */
  Z3_config settings = Z3_mk_config();
  z3 = Z3_mk_context(settings);
  Z3_del_config(settings);
  Z3_set_error_handler(z3, end_on_error);
  Z3_tactic simplify = kept(Z3_mk_tactic(z3, "simplify"));
  Z3_tactic for_bits = kept(Z3_mk_tactic(z3, "qfbv"));
  Z3_tactic for_all = kept(Z3_mk_tactic(z3, "smt"));
  Z3_probe has_only_bits = Z3_mk_probe(z3, "is-qfbv");
  Z3_probe_inc_ref(z3, has_only_bits);
  tactic = kept(
      Z3_tactic_and_then(z3, simplify, kept(Z3_tactic_cond(z3, has_only_bits, for_bits, for_all))));
}

void shorten_time(double seconds) {
  deadline = MIN(deadline, seconds_used() + seconds);
}

bool is_out_of_time(void) {
  return seconds_used() >= deadline;
}

static void watch_clock(void) {
  if (is_out_of_time())
    give_up("the time for proofs ran out");
}

void begin_attempt(void) {
  g_clear_pointer(&reason, g_free);
  steps = 0;
  watch_clock();
}

void give_up(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!reason)
    reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
}

const char *why_given_up(void) {
  return reason;
}

void count_step(void) {
  if (++steps > MOST_STEPS)
    give_up("it has too many paths");
  else if (steps % STEPS_BETWEEN_CLOCKS == 0)
    watch_clock();
}

static void limit_solver(Z3_solver solver, enum effort effort) {
  Z3_params limits = Z3_mk_params(z3);
  Z3_params_inc_ref(z3, limits);
  Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "rlimit"), limits_of_effort[effort]);
  Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "timeout"),
                     (unsigned)(MAX(deadline - seconds_used(), 0.0) * 1000) + 1);
  Z3_solver_set_params(z3, solver, limits);
  Z3_params_dec_ref(z3, limits);
}

term is_mappable(term address) {
  enum { LOWEST_BIT = 12, HIGHEST_BIT = 57 };
  const term bounds[] = {Z3_mk_bvuge(z3, address, number(1ULL << LOWEST_BIT, ADDRESS_BITS)),
                         Z3_mk_bvult(z3, address, number(1ULL << HIGHEST_BIT, ADDRESS_BITS))};
  return Z3_mk_and(z3, 2, bounds);
}

static void assert_places(Z3_solver solver, term claim) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  g_ptr_array_add(parts, claim);
  for (guint i = 0; i < parts->len; i++) {
    term part = parts->pdata[i];
    if (Z3_get_ast_kind(z3, part) != Z3_APP_AST || !g_hash_table_add(seen, part))
      continue;
    for (unsigned j = 0; j < Z3_get_app_num_args(z3, Z3_to_app(z3, part)); j++)
      g_ptr_array_add(parts, argument_of(part, j));
    if (size_of_object(part))
      Z3_solver_assert(z3, solver, is_mappable(part));
  }
}

enum possibility ask(const GPtrArray *facts, term claim, enum effort effort) {
  watch_clock();
  if (reason)
    return UNDECIDED;
  if (claim == truth(false))
    return IMPOSSIBLE;
  Z3_solver solver = Z3_mk_solver_from_tactic(z3, tactic);
  Z3_solver_inc_ref(z3, solver);
  limit_solver(solver, effort);
  for (guint i = 0; facts && i < facts->len; i++)
    Z3_solver_assert(z3, solver, facts->pdata[i]);
  Z3_solver_assert(z3, solver, claim);
  assert_places(solver, claim);
  const Z3_lbool result = Z3_solver_check(z3, solver);
  if (result == Z3_L_TRUE) {
    if (example)
      Z3_model_dec_ref(z3, example);
    example = Z3_solver_get_model(z3, solver);
    Z3_model_inc_ref(z3, example);
  }
  Z3_solver_dec_ref(z3, solver);
  return result == Z3_L_TRUE ? POSSIBLE : result == Z3_L_FALSE ? IMPOSSIBLE : UNDECIDED;
}

/* The facts seldom matter, and may be hard. */
bool is_impossible(const GPtrArray *facts, term claim) {
  return (facts->len > 0 && ask(NULL, claim, GLANCE) == IMPOSSIBLE) ||
         ask(facts, claim, FULL_EFFORT) == IMPOSSIBLE;
}

term in_example(term value) {
  term result = value;
  Z3_model_eval(z3, example, value, true, &result);
  return result;
}
