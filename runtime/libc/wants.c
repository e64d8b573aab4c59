/* What sides have asked their made-up process for, in any input so far. The search supplies it. */
#include "core/registry.h"
#include "given.h"
#include "models.h"

enum { LONGEST_NAME = 127 };

static uint64_t wants;
static char variables[TC_MOST_WANTED_VARIABLES][LONGEST_NAME + 1];
static size_t variable_count;

void tc_note_reading_of_stdin(void) {
  wants |= (uint64_t)1 << TC_WANTS_STDIN;
}

/* A name that came from the input would crowd out those that the code has. */
void tc_note_unset_variable(const char *name) {
  size_t index = 0;
  while (index < variable_count && !tc_is_same_name(name, variables[index]))
    index++;
  if (index == variable_count && index < TC_MOST_WANTED_VARIABLES && *name &&
      strlen(name) <= LONGEST_NAME && !strchr(name, '=') &&
      (index < TC_MOST_WANTED_VARIABLES / 4 || tc_is_read_only(name)))
    strcpy(variables[variable_count++], name);
  wants |= (uint64_t)(index < variable_count) << index;
}

uint64_t tc_take_wants(void) {
  const uint64_t taken = wants;
  wants = 0;
  return taken;
}

const char *tc_unset_variable(size_t index) {
  return index < variable_count ? variables[index] : NULL;
}
