#include "spots.h"

#include <float.h>
#include <math.h>

enum number_class { ZERO, POSITIVE, NEGATIVE, SUBNORMAL, INFINITE, NOT_A_NUMBER, CLASSES };

static enum number_class class_of(const struct tc_type *type, long double number) {
  if (!isfinite(number))
    return isnan(number) ? NOT_A_NUMBER : INFINITE;
  if (number == 0)
    return ZERO;
  if (type->kind == TC_FLOAT && fabsl(number) < (type->size == sizeof(float) ? FLT_MIN : DBL_MIN))
    return SUBNORMAL;
  return number > 0 ? POSITIVE : NEGATIVE;
}

/* Each enumerator is a class of its own on the new side, since it may name another error. */
uint32_t tc_way_of_numbers(const struct tc_type *const type[TC_SIDES],
                           const long double number[TC_SIDES]) {
  enum { AFTER_OTHER_WAYS = 8 };
  uint32_t old_class = class_of(type[TC_OLD], number[TC_OLD]);
  if (type[TC_NEW]->kind == TC_ENUM)
    return (uint32_t)tc_mix(tc_mix(1, (uint64_t)(__int128)number[TC_NEW]), old_class);
  uint32_t classes = old_class * CLASSES + class_of(type[TC_NEW], number[TC_NEW]);
  return AFTER_OTHER_WAYS + 2 * classes + (number[TC_NEW] > number[TC_OLD]);
}
