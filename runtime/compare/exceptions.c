/* Names and compares the C++ exceptions that the sides let out. */
#include "core/registry.h"
#include "endings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_NAME_BYTES = 256 };

/* Prints "Error" for "N6parser5ErrorE" and "int" for "i". A name without an identifier stays
 * mangled. */
static void print_type_name(struct tc_text *text, const char *mangled) {
  const char *name = strcmp(mangled, "i") == 0 ? "int" : mangled;
  size_t length = strlen(name);
  for (const char *at = mangled + strspn(mangled, "NSt"); isdigit((unsigned char)*at);
       at = name + length) {
    char *start;
    length = strtoul(at, &start, 10);
    name = start;
    length = strnlen(name, length);
  }
  tc_print(text, "%.*s", (int)length, name);
}

void tc_print_exception(struct tc_text *text, const struct tc_outcome *outcome) {
  tc_print(text, "throws ");
  print_type_name(text, outcome->what);
}

void tc_compare_exceptions(struct tc_walk *walk, const struct tc_outcome outcome[TC_SIDES]) {
  char name[TYPE_NAME_BYTES];
  struct tc_text text = tc_text_in(name, sizeof name);
  print_type_name(&text, outcome[TC_NEW].what);
  struct tc_path path = tc_path_root("exception", TC_KIND_EXIT);
  struct tc_subject thrown = {.room = SIZE_MAX, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    struct tc_region block =
        walk->world->region_of(walk->world, side, outcome[side].goal[0], false);
    thrown.at[side] = block.start + TC_EXCEPTION_HEADER;
    thrown.type[side] = tc_struct_named(name, side);
    thrown.room = thrown.to = tc_min(thrown.room, block.size - TC_EXCEPTION_HEADER);
  }
  static const struct tc_type int_type = {.size = sizeof(int), .kind = TC_SIGNED};
  if (strcmp(name, "int") == 0)
    thrown.type[TC_OLD] = thrown.type[TC_NEW] = &int_type;
  if (!thrown.type[TC_OLD] || !thrown.type[TC_NEW])
    thrown.type[TC_OLD] = thrown.type[TC_NEW] = NULL;
  if (thrown.type[TC_NEW])
    tc_walk_compare(walk, &thrown);
  else
    tc_walk_compare_pointees(walk, &thrown, true);
}
