#include "undefined.h"

#include <string.h>

bool tc_is_predictable(const char *behaviour) {
  static const char *const endings[] = {
      "add-overflow",        "sub-overflow",     "mul-overflow",  "negate-overflow",
      "shift-out-of-bounds", "pointer-overflow", "type-mismatch", "nonnull-arg"};
  const char *name = strrchr(behaviour, ' ');
  for (size_t i = 0; name && i < sizeof endings / sizeof *endings; i++)
    if (strcmp(name + 1, endings[i]) == 0)
      return true;
  return false;
}
