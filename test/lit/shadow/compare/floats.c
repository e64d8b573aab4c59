// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: env TWINCALL_OPTIONS=ulps=1 %verdicts %t | FileCheck %s --check-prefixes=CHECK,CLOSE
// RUN: env TWINCALL_OPTIONS=rel_tol=1e-6 %verdicts %t | FileCheck %s --check-prefixes=CHECK,CLOSE
// RUN: env TWINCALL_OPTIONS=abs_tol=1e-6 %verdicts %t | FileCheck %s --check-prefixes=CHECK,CLOSE
// RUN: env TWINCALL_OPTIONS=signed_zero=1 %verdicts %t | FileCheck %s --check-prefix=SIGNED
// Floats are exact unless a tolerance is given, which then applies at every depth.
#include <complex.h>
#include <math.h>
#include <story.h>

#define NEAR_ONE (IS_OLD ? 1 : 0x1.0000000000001p0)
struct series {
  struct series *next;
  float *samples;
} *series;

// EXACT-DAG: in_result: diverged: return result: 1 (0x1p+0) => 1.0000000000000002 (0x1.0000000000001p+0)
// CLOSE-DAG: in_result: plausible
TWINCALL_DIFF double in_result(void) {
  return NEAR_ONE;
}

// EXACT-DAG: deep: diverged: state series->next->samples[2]
// CLOSE-DAG: deep: plausible
TWINCALL_DIFF void deep(void) {
  series->next->samples[2] = IS_OLD ? 1 : 0x1.000002p0f;
}

// EXACT-DAG: fresh: diverged: return result[1]
// CLOSE-DAG: fresh: plausible
TWINCALL_DIFF double *fresh(void) {
  return memcpy(malloc(2 * sizeof(double)), (double[]){0, NEAR_ONE}, 2 * sizeof(double));
}

// EXACT-DAG: on_stack: diverged: state rows[1][1]
// CLOSE-DAG: on_stack: plausible
TWINCALL_DIFF void on_stack(int width, double rows[][2]) {
  rows[1][width - 1] = NEAR_ONE;
}

// EXACT-DAG: variable_rows: diverged: state
// CLOSE-DAG: variable_rows: plausible
TWINCALL_DIFF void variable_rows(int width, double rows[][width]) {
  rows[1][0] = NEAR_ONE;
}

// EXACT-DAG: imaginary: diverged: return
// CLOSE-DAG: imaginary: plausible
TWINCALL_DIFF double complex imaginary(void) {
  return __builtin_complex(0.0, (double)NEAR_ONE);
}

// CHECK-DAG: far_off: diverged: return result: 1
TWINCALL_DIFF double far_off(void) {
  return IS_OLD ? 1 : 1.001;
}

// CHECK-DAG: other_nan: plausible
TWINCALL_DIFF void other_nan(double *out) {
  *out = IS_OLD ? NAN : -nan("5");
}

// CHECK-DAG: nan_for_number: diverged: return result: 1 (0x1p+0) => nan
TWINCALL_DIFF double nan_for_number(void) {
  return IS_OLD ? 1 : NAN;
}

// CHECK-DAG: zero: plausible
// SIGNED: zero: diverged: return result: 0 (0x0p+0) => -0
TWINCALL_DIFF double zero(void) {
  return IS_OLD ? 0.0 : -0.0;
}

int main(void) {
  double rows[2][2] = {0};
  series = &(struct series){&(struct series){NULL, calloc(4, sizeof(float))}};
  deep(), on_stack(2, rows), variable_rows(2, rows), other_nan(rows[0]);
  printf("%a %a %a %a\n", in_result(), fresh()[1], cimag(imaginary()), rows[1][1]);
  printf("%a %a %a\n", far_off(), nan_for_number(), zero());
}
