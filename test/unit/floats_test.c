#include "check.h"
#include "compare/values.h"

#include <float.h>
#include <math.h>

/* The order of the sides must not matter. */
static bool agree(const void *a, const void *b, size_t size, struct tc_tolerance tolerance) {
  bool agrees = tc_floats_agree(a, b, size, &tolerance);
  CHECK(agrees == tc_floats_agree(b, a, size, &tolerance));
  return agrees;
}

#define AGREE(type, a, b, ...)                                                                     \
  agree(&(type){a}, &(type){b}, sizeof(type), (struct tc_tolerance){__VA_ARGS__})

static void test_without_tolerance(void) {
  CHECK(AGREE(double, 0.1, 0.1, 0));
  CHECK(!AGREE(double, 0.1, nextafter(0.1, 1), 0));
  CHECK(AGREE(float, NAN, -nanf("7"), 0));
  CHECK(AGREE(double, INFINITY, INFINITY, 0));
  CHECK(AGREE(double, 0.0, -0.0, 0));
  CHECK(!AGREE(double, 0.0, -0.0, .signed_zero = true));
}

static void test_ulps_count_neighbours(void) {
  CHECK(AGREE(float, nextafterf(1, 0), nextafterf(1, 2), .ulps = 2));
  CHECK(!AGREE(float, nextafterf(1, 0), nextafterf(1, 2), .ulps = 1));
  CHECK(AGREE(double, -DBL_TRUE_MIN, DBL_TRUE_MIN, .ulps = 2));
  CHECK(!AGREE(double, -DBL_TRUE_MIN, DBL_TRUE_MIN, .ulps = 1));
  CHECK(AGREE(long double, nextafterl(2, 0), nextafterl(2, 3), .ulps = 2));
  CHECK(!AGREE(long double, nextafterl(2, 0), nextafterl(2, 3), .ulps = 1));
  CHECK(AGREE(long double, nextafterl(LDBL_MIN, 0), LDBL_MIN, .ulps = 1));
  CHECK(!AGREE(double, -DBL_MAX, DBL_MAX, .ulps = INT64_MAX));
}

static void test_absolute_and_relative(void) {
  CHECK(AGREE(double, -0.25, 0.25, .absolute = 0.5));
  CHECK(!AGREE(double, -0.25, 0.26, .absolute = 0.5));
  CHECK(AGREE(double, 3e300, 4e300, .relative = 0.26));
  CHECK(!AGREE(double, 3e-300, 4e-300, .relative = 0.24));
  CHECK(AGREE(float, 0, 1e-9f, .relative = 0.01, .absolute = 1e-6));
}

static void test_no_tolerance_reaches_nan_or_infinity(void) {
  CHECK(!AGREE(double, NAN, 1, .ulps = INT64_MAX, .relative = 10, .absolute = DBL_MAX));
  CHECK(!AGREE(double, INFINITY, 1, .relative = 10, .absolute = DBL_MAX));
  CHECK(!AGREE(double, INFINITY, -INFINITY, .relative = 10));
}

int main(void) {
  test_without_tolerance();
  test_ulps_count_neighbours();
  test_absolute_and_relative();
  test_no_tolerance_reaches_nan_or_infinity();
}
