#include "triage/tolerance.h"

#include <float.h>
#include <math.h>

/* A tolerance is only suggested for values that are this close, relatively or absolutely. */
static const long double small_fraction = 1e-3L;
static const long double small_amount = 1e-9L;

/* Numbers the floats of one width in order, so that neighbours differ by one. */
static gint64 rank_of(long double value, bool is_float) {
  union {
    float single;
    double twice;
    gint64 bits;
  } magnitude = {.bits = 0};
  if (is_float)
    magnitude.single = (float)fabsl(value);
  else
    magnitude.twice = (double)fabsl(value);
  return value < 0 ? -magnitude.bits : magnitude.bits;
}

/* Rounds up to one significant digit, with a margin for rounding errors in the comparison. */
static double round_up(long double amount) {
  long double unit = powl(10, floorl(log10l(amount)));
  g_autofree char *text = g_strdup_printf("%.0Le", (floorl(amount / unit * 1.001L) + 1) * unit);
  return MAX(g_ascii_strtod(text, NULL), DBL_MIN);
}

Tolerance *tolerance_covering(const Values *values) {
  long double a = 0;
  long double b = 0;
  size_t old_size = 0;
  size_t new_size = 0;
  if (!values || !value_as_float(values->old, &a, &old_size) ||
      !value_as_float(values->new, &b, &new_size) || !isfinite(a) || !isfinite(b) || a == b)
    return NULL;
  long double distance = fabsl(a - b);
  long double fraction = distance / fmaxl(fabsl(a), fabsl(b));
  if (fraction > small_fraction && distance > small_amount)
    return NULL;
  Tolerance *tolerance = item_new(&tolerance_type);
  bool is_float = new_size == sizeof(float);
  if (fraction <= small_fraction && old_size == new_size && new_size <= sizeof(double))
    tolerance->ulps = ABS(rank_of(a, is_float) - rank_of(b, is_float));
  if (fraction <= small_fraction)
    tolerance->rel_tol = round_up(fraction);
  tolerance->abs_tol = round_up(distance);
  return tolerance;
}
