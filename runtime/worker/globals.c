/* Compares the variables that both revisions have. Where one started out the same on both sides,
 * only the lines that a side has written since can differ. */
#include "registry.h"
#include "worker.h"

static bool is_compared(const struct tc_global *global, bool private_ones) {
  const struct tc_definition *old = &global->side[TC_OLD];
  const struct tc_definition *new = &global->side[TC_NEW];
  return old->address && new->address && old->type &&new->type &&
         !(old->is_constant && new->is_constant) && !(global->flags & TC_GLOBAL_IGNORED) &&
         !(global->flags & TC_GLOBAL_PRIVATE) == !private_ones;
}

static void compare_range(const struct tc_global *global, size_t from, size_t to) {
  struct tc_path path = tc_path_root(global->name, TC_KIND_STATE);
  path.is_private = global->flags & TC_GLOBAL_PRIVATE;
  path.is_variable = true;
  struct tc_subject subject = {
      .room = global->side[TC_NEW].size, .from = from, .to = to, .path = &path};
  for (int side = 0; side < TC_SIDES; side++) {
    subject.at[side] = (uintptr_t)tc_address_of(global, side);
    subject.type[side] = global->side[side].type;
  }
  tc_walk_compare(&tc_worker.walk, &subject);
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
      *(const struct tc_global **)tc_walk_push(&tc_worker.walk, &globals, sizeof(void *)) =
          &module->globals[i];
  is_ready = true;
  return &globals;
}

static void compare_line(const struct tc_line *line, bool private_ones) {
  for (uint64_t written = tc_line_written(line); written;) {
    uintptr_t address = line->address + __builtin_ctzll(written);
    const struct tc_placed_global *placed = tc_global_around(address);
    uintptr_t end =
        placed ? placed->address + placed->global->side[placed->side].size : address + 1;
    uint64_t inside =
        end - line->address < TC_LINE ? written & ((1ul << (end - line->address)) - 1) : written;
    if (placed && is_compared(placed->global, private_ones))
      compare_range(placed->global, address - placed->address,
                    line->address + TC_LINE - __builtin_clzll(inside) - placed->address);
    written &= ~inside;
  }
}

void tc_compare_globals(bool private_ones) {
  const struct tc_vector *whole = compared_whole();
  for (size_t i = 0; i < whole->count; i++) {
    const struct tc_global *global = ((const struct tc_global **)whole->items)[i];
    if (is_compared(global, private_ones))
      compare_range(global, 0, global->side[TC_NEW].size);
  }
  const struct tc_thread *thread = tc_worker.thread;
  for (size_t i = 0; i < thread->journal.lines.count; i++) {
    const struct tc_line *line = &tc_journal_lines(&thread->journal)[i];
    if (line->address - (uintptr_t)thread->heap.spare > thread->heap.spare_used)
      compare_line(line, private_ones);
  }
}
