#include "triage/tolerance.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const long double small_fraction = 1e-3L;
static const long double small_amount = 1e-9L;

typedef struct {
  long double value;
  bool may_be_float; /* it is printed with the digits of one */
  bool may_be_double;
} Number;

static bool begins_with_digits(const char *text, int digits, long double value) {
  g_autofree char *printed = g_strdup_printf("%.*Lg (", digits, value);
  return g_str_has_prefix(text, printed);
}

/* The runtime prints a finite float as "0.1 (0x1.999999999999ap-4)". */
static bool read_number(const char *text, Number *number) {
  const char *exact = strstr(text, " (");
  if (!exact || !strstr(exact, "0x") || strspn(text, "0123456789+-.e") != (size_t)(exact - text))
    return false;
  char *end = NULL;
  long double value = strtold(exact + 2, &end);
  *number =
      (Number){value, (float)value == value && begins_with_digits(text, FLT_DECIMAL_DIG, value),
               (double)value == value && begins_with_digits(text, DBL_DECIMAL_DIG, value)};
  return g_str_equal(end, ")");
}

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

/* To one digit, and a little above, since the comparison rounds too. */
static double round_up(long double amount) {
  long double unit = powl(10, floorl(log10l(amount)));
  g_autofree char *text = g_strdup_printf("%.0Le", (floorl(amount / unit * 1.001L) + 1) * unit);
  return MAX(g_ascii_strtod(text, NULL), DBL_MIN);
}

Tolerance *tolerance_covering(const char *old_value, const char *new_value) {
  Number a;
  Number b;
  if (!read_number(old_value, &a) || !read_number(new_value, &b) || a.value == b.value)
    return NULL;
  long double distance = fabsl(a.value - b.value);
  long double fraction = distance / fmaxl(fabsl(a.value), fabsl(b.value));
  if (fraction > small_fraction && distance > small_amount)
    return NULL;
  Tolerance *tolerance = item_new(&tolerance_type);
  bool is_float = a.may_be_float && b.may_be_float;
  if (fraction <= small_fraction && (is_float || (a.may_be_double && b.may_be_double)))
    tolerance->ulps = ABS(rank_of(a.value, is_float) - rank_of(b.value, is_float));
  if (fraction <= small_fraction)
    tolerance->rel_tol = round_up(fraction);
  tolerance->abs_tol = round_up(distance);
  return tolerance;
}
