/* What sides have asked their made-up process for, in any input so far. The search supplies it. */
#include "core/registry.h"
#include "given.h"
#include "models.h"

enum { MOST_VARIABLES = 32, LONGEST_NAME = 127 };

static bool has_read_stdin;
static char variables[MOST_VARIABLES][LONGEST_NAME + 1];
static size_t variable_count;

void tc_note_reading_of_stdin(void) {
  has_read_stdin = true;
}

bool tc_has_read_stdin(void) {
  return has_read_stdin;
}

/* A name that came from the input would crowd out those that the code has. */
void tc_note_unset_variable(const char *name) {
  for (size_t i = 0; i < variable_count; i++)
    if (tc_is_text(name, variables[i]))
      return;
  if (variable_count < MOST_VARIABLES && *name && strlen(name) <= LONGEST_NAME &&
      !strchr(name, '=') && (variable_count < MOST_VARIABLES / 4 || tc_is_read_only(name)))
    strcpy(variables[variable_count++], name);
}

size_t tc_count_of_unset_variables(void) {
  return variable_count;
}

const char *tc_unset_variable(size_t index) {
  return index < variable_count ? variables[index] : NULL;
}
