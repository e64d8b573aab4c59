/* Memory and libc along one path. */
#include "inputs.h"

#include <string.h>

enum { OBJECT_SPACING = 1 << 24, LARGEST_VARIABLE = 2048, MOST_BYTES = 512, MOST_OPEN_BYTES = 32 };

void place_object(struct world *world, term address) {
  const uint64_t place = (uint64_t)++world->object_count * OBJECT_SPACING;
  g_ptr_array_add(world->facts, equal(address, number(place, ADDRESS_BITS)));
}

term add_object(struct world *world, uint64_t size) {
  term address = unknown(ADDRESS_BITS);
  declare_object(address, size);
  place_object(world, address);
  return address;
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(struct symbol *const *)a)->name, (*(struct symbol *const *)b)->name);
}

struct world world_new(GHashTable *reach) {
  struct world world = {zeroed_memory(), g_ptr_array_new(), 0};
  g_autoptr(GPtrArray) variables = g_ptr_array_new();
  FOR_EACH_SYMBOL (symbol, reach)
    if (!symbol->is_function)
      g_ptr_array_add(variables, symbol);
  g_ptr_array_sort(variables, compare_names);
  FOR_EACH (const struct symbol *, variable, variables) {
    term address = address_of_global(variable, variable->value);
    place_object(&world, address);
    if (!variable->is_constant && size_of_object(address) <= LARGEST_VARIABLE)
      world.memory = with_initial_value(world.memory, variable);
  }
  return world;
}

struct world world_copy(const struct world *world) {
  return (struct world){world->memory, g_ptr_array_copy(world->facts, NULL, NULL),
                        world->object_count};
}

static term byte_at(const struct world *world, term address, uint64_t index) {
  term start;
  term table = constant_at(address, &start);
  return table ? load(table, offset_by(difference(address, start), index), 1)
               : load(world->memory, offset_by(address, index), 1);
}

/* A count that is not known is taken to be small. */
static unsigned bound_of(struct world *world, term count) {
  uint64_t known;
  if (is_number(count, &known))
    return (unsigned)MIN(known, MOST_BYTES);
  g_ptr_array_add(world->facts, below(count, number(MOST_OPEN_BYTES + 1, ADDRESS_BITS), false));
  return MOST_OPEN_BYTES;
}

static term is_counted(unsigned index, term count) {
  return count ? below(number(index, ADDRESS_BITS), count, false) : truth(true);
}

/* `source` is an address, or the byte to fill with. */
static void copy(struct world *world, term to, term source, term count) {
  const unsigned bound = bound_of(world, count);
  const struct world before = *world;
  for (unsigned i = 0; i < bound; i++) {
    term byte = width_of(source) == 8 ? source : byte_at(&before, source, i);
    world->memory = store(world->memory, offset_by(to, i),
                          choose(is_counted(i, count), byte, byte_at(&before, to, i)));
  }
}

static term length_of_string(const struct world *world, term text) {
  term length = number(2 * (uint64_t)MOST_OPEN_BYTES, ADDRESS_BITS);
  for (unsigned i = 2 * MOST_OPEN_BYTES; i-- > 0;)
    length = choose(equal(byte_at(world, text, i), number(0, 8)), number(i, ADDRESS_BITS), length);
  return length;
}

static term compare_bytes(struct world *world, term a, term b, term count, bool are_strings) {
  enum { INT_BITS = 32 };
  term same = number(0, INT_BITS);
  term order = same;
  for (unsigned i = count && !are_strings ? bound_of(world, count) : MOST_OPEN_BYTES; i-- > 0;) {
    term x = resized(byte_at(world, a, i), INT_BITS, false);
    term y = resized(byte_at(world, b, i), INT_BITS, false);
    if (are_strings)
      order = choose(either(equal(x, same), equal(y, same)), same, order);
    order = choose(is_counted(i, count), choose(equal(x, y), order, difference(x, y)), same);
  }
  return order;
}

/* `shape` has a letter for each argument: `w` for a word, `b` for a byte. */
static bool is_call_of(const struct exit *exit, const char *name, const char *shape) {
  g_autofree char *symbol = g_strconcat("extern ", name, NULL);
  const GPtrArray *operands = exit->operands;
  bool fits = operands->len > strlen(shape) &&
              (operands->pdata[operands->len - 1] == named(symbol, ADDRESS_BITS) ||
               (g_str_has_suffix(name, ".") &&
                g_str_has_prefix(ir_callee_name(last_of(exit->from)), name)));
  for (size_t i = 0; fits && shape[i]; i++)
    fits = width_of(as_bits(operands->pdata[i])) == (shape[i] == 'w' ? ADDRESS_BITS : 8);
  return fits;
}

term follow_event(struct world *world, const struct exit *exit) {
  const term *operands = (const term *)exit->operands->pdata;
  if (is_call_of(exit, "malloc", "w") || is_call_of(exit, "calloc", "ww"))
    return add_object(world, OBJECT_SPACING);
  if (is_call_of(exit, "realloc", "ww"))
    return choose(equal(operands[0], number(0, ADDRESS_BITS)), add_object(world, OBJECT_SPACING),
                  operands[0]);
  if (is_call_of(exit, "strlen", "w"))
    return length_of_string(world, operands[0]);
  if (is_call_of(exit, "strcmp", "ww"))
    return compare_bytes(world, operands[0], operands[1], NULL, true);
  if (is_call_of(exit, "strncmp", "www") || is_call_of(exit, "memcmp", "www"))
    return compare_bytes(world, operands[0], operands[1], operands[2],
                         is_call_of(exit, "strncmp", ""));
  if (is_call_of(exit, "llvm.memcpy.", "www") || is_call_of(exit, "llvm.memmove.", "www") ||
      is_call_of(exit, "llvm.memset.", "wbw"))
    copy(world, operands[0], operands[1], operands[2]);
  return NULL;
}
