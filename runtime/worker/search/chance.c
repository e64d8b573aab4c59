/* Random values, of the sorts that programs treat specially. */
#include "search.h"

#include <float.h>
#include <math.h>
#include <string.h>

static uint64_t state;

void tc_reset_chance(uint64_t seed) {
  state = tc_mix(seed, 0);
}

uint64_t tc_random(void) {
  state += 0x9e3779b97f4a7c15u;
  return tc_mix(tc_mix(0, state), 0);
}

uint64_t tc_some_constant(void) {
  const struct tc_plan *plan = &__twincall_plan;
  return plan->constant_count ? plan->constants[tc_below(plan->constant_count)] : tc_below(256);
}

uint64_t tc_some_limit(void) {
  const struct tc_guide *guide = __twincall_plan.guide;
  return guide->limit_count ? guide->limits[tc_below(guide->limit_count)] : tc_some_constant();
}

uint64_t tc_some_integer(uint64_t now, unsigned bits) {
  uint64_t near = tc_one_in(2) ? 0 : tc_below(3) - 1;
  switch (tc_below(10)) {
  case 0:
    return tc_below(4);
  case 1:
    return tc_below(tc_one_in(2) ? 20 : 300);
  case 2:
    return -tc_below(20);
  case 3:
    return (tc_one_in(2) ? 0 : (uint64_t)1 << (bits - 1)) + tc_below(3) - 1;
  case 4:
    return ((uint64_t)1 << tc_below(bits)) + near;
  case 5:
    return tc_random() >> tc_below(64);
  case 6:
    return now + tc_below(17) - 8;
  case 7:
    return tc_some_constant() * (tc_one_in(2) ? tc_below(32) : tc_some_constant()) + near;
  default:
    return tc_some_constant() + near;
  }
}

double tc_some_real(double now) {
  static const double edges[] = {0,           -0.0,     1,       0.5,          0.1,
                                 NAN,         INFINITY, DBL_MAX, DBL_MIN,      DBL_TRUE_MIN,
                                 DBL_EPSILON, FLT_MAX,  FLT_MIN, FLT_TRUE_MIN, 0x1p31,
                                 0x1p53,      0x1p63};
  double sign = tc_one_in(3) ? -1 : 1;
  uint64_t constant = tc_some_constant();
  double real;
  memcpy(&real, &constant, sizeof real);
  switch (tc_below(7)) {
  case 0:
    return sign * edges[tc_below(sizeof edges / sizeof *edges)];
  case 1:
    return sign * (double)tc_below(tc_one_in(2) ? 10 : 1000);
  case 2:
    return sign * (double)tc_below(10000) / (tc_one_in(2) ? 100 : 16);
  case 3:
    return sign * ldexp(1 + (double)tc_below(1ul << 52) * 0x1p-52, (int)tc_below(80) - 40);
  case 4:
    return tc_one_in(2) ? nextafter(now, sign * INFINITY) : now + sign;
  default:
    return constant >> 32 && ~constant >> 32 ? real : (double)(int64_t)constant;
  }
}

size_t tc_some_count(size_t most) {
  size_t near_constant = tc_some_constant() + tc_below(4) - 1;
  if (near_constant <= most && tc_one_in(3))
    return near_constant;
  return tc_below(tc_min(most + 1, tc_one_in(3) ? tc_one_in(4) ? 300 : 70 : 12));
}
