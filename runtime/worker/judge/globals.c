/* Compares the variables that both revisions have. Where one started out the same on both sides,
 * only the lines that a side has written since can differ. */
#include "core/registry.h"
#include "judge.h"

static bool wants_private_ones;

static bool is_in_both(const struct tc_global *global) {
  const struct tc_definition *side = global->side;
  return side[TC_OLD].address && side[TC_NEW].address && side[TC_OLD].type && side[TC_NEW].type &&
         !(side[TC_OLD].is_constant && side[TC_NEW].is_constant);
}

static void compare_range(struct tc_judge *judge, const struct tc_global *global, size_t from,
                          size_t to) {
  if (global->flags & TC_GLOBAL_IGNORED ||
      (bool)(global->flags & TC_GLOBAL_PRIVATE) != wants_private_ones)
    return;
  struct tc_path path = tc_path_root(global->name, TC_KIND_STATE);
  path.is_private = global->flags & TC_GLOBAL_PRIVATE;
  path.is_variable = true;
  struct tc_subject subject = {
      .room = global->side[TC_NEW].size, .from = from, .to = to, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    subject.at[side] = (uintptr_t)tc_address_of(global, side);
    subject.type[side] = global->side[side].type;
  }
  tc_walk_compare(&judge->walk, &subject);
}

static bool needs_whole_comparison(const struct tc_global *global) {
  const struct tc_definition *old = &global->side[TC_OLD];
  const struct tc_definition *new = &global->side[TC_NEW];
  return global->flags & TC_GLOBAL_THREAD_LOCAL || old->initial_value != new->initial_value ||
         old->size != new->size || tc_type_fit(old->type, new->type, TC_SHALLOW) == TC_DOES_NOT_FIT;
}

static const struct tc_vector *compared_whole(void) {
  static struct tc_vector globals;
  static bool is_ready;
  const struct tc_module *module = is_ready ? NULL : tc_index()->modules[0];
  for (size_t i = 0; module && i < module->global_count; i++)
    if (module->globals[i].side[TC_OLD].address && module->globals[i].side[TC_NEW].address &&
        needs_whole_comparison(&module->globals[i]))
      *(const struct tc_global **)tc_push(&globals, sizeof(void *)) = &module->globals[i];
  is_ready = true;
  return &globals;
}

static void visit_line(struct tc_judge *judge, const struct tc_line *line,
                       tc_range_visitor *visit) {
  for (uint64_t written = tc_line_written(line); written;) {
    uintptr_t address = line->address + __builtin_ctzll(written);
    const struct tc_placed_global *placed = tc_global_around(address);
    uintptr_t end =
        placed ? placed->address + placed->global->side[placed->side].size : address + 1;
    uint64_t inside =
        end - line->address < TC_LINE ? written & ((1ul << (end - line->address)) - 1) : written;
    if (placed && is_in_both(placed->global))
      visit(judge, placed->global, address - placed->address,
            line->address + TC_LINE - __builtin_clzll(inside) - placed->address);
    written &= ~inside;
  }
}

void tc_each_written_variable(struct tc_judge *judge, tc_range_visitor *visit) {
  const struct tc_vector *whole = compared_whole();
  for (size_t i = 0; i < whole->count; i++) {
    const struct tc_global *global = ((const struct tc_global **)whole->items)[i];
    if (is_in_both(global))
      visit(judge, global, 0, global->side[TC_NEW].size);
  }
  for (size_t i = 0; tc_line_of_variables(judge->sides, i); i++)
    visit_line(judge, tc_line_of_variables(judge->sides, i), visit);
}

void tc_compare_globals(struct tc_judge *judge, bool private_ones) {
  wants_private_ones = private_ones;
  tc_each_written_variable(judge, compare_range);
}
