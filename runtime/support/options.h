#ifndef TWINCALL_SUPPORT_OPTIONS_H
#define TWINCALL_SUPPORT_OPTIONS_H

#include "memory.h"
#include "text.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct tc_tolerance {
  uint64_t ulps;
  double relative;
  double absolute;
  bool signed_zero;
};

struct tc_options {
  char log[PATH_MAX];
  uint64_t exit_code;
  uint64_t sample;
  uint64_t journal_mb;
  double old_timeout;
  bool halts;
  bool prints_summary;
  bool symbolizes;
  bool skips_unchanged;
  bool is_driven; /* by `twincall run`, which does the printing and the judging */
  struct tc_tolerance tolerance;
};

extern TC_HIDDEN struct tc_options tc_options;

/* Reads `key=value:key=value` over the defaults. On false, `error` says what is wrong. */
bool tc_options_parse(struct tc_options *options, const char *text, struct tc_text *error);

#endif
