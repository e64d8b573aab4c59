/* Memory as Z3's array of bytes. Any two pointers may alias, unless they are the same pointer at
 * different offsets, or lie within different objects. */
#include "terms.h"

struct range {
  term base;
  uint64_t offset;
  unsigned size;
};

struct write {
  term before;
  term address;
  term value;
  struct range range;
};

static GHashTable *writes;  /* by the memory that each leaves */
static GHashTable *objects; /* their sizes, by address */
static GHashTable *loads;   /* from memories that are a choice */

static void *look_up(GHashTable *table, term key) {
  return table ? g_hash_table_lookup(table, key) : NULL;
}

static void enter(GHashTable **table, term key, void *value) {
  if (!*table)
    *table = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(*table, key, value);
}

void declare_object(term address, uint64_t size) {
  enter(&objects, address, GSIZE_TO_POINTER(size));
}

uint64_t size_of_object(term address) {
  return GPOINTER_TO_SIZE(look_up(objects, address));
}

term unknown_memory(void) {
  return Z3_mk_fresh_const(
      z3, "memory", Z3_mk_array_sort(z3, Z3_mk_bv_sort(z3, ADDRESS_BITS), Z3_mk_bv_sort(z3, 8)));
}

term zeroed_memory(void) {
  return Z3_mk_const_array(z3, Z3_mk_bv_sort(z3, ADDRESS_BITS), number(0, 8));
}

static struct range range_at(term address, unsigned size) {
  struct range range = {.size = size};
  range.base = base_of(address, &range.offset);
  return range;
}

static bool lies_in_object(struct range range) {
  const uint64_t size = size_of_object(range.base);
  return range.offset < size && range.size <= size - range.offset;
}

static bool are_apart(struct range a, struct range b) {
  return a.base == b.base ? b.offset - a.offset >= a.size && a.offset - b.offset >= b.size
                          : lies_in_object(a) && lies_in_object(b);
}

static bool covers(struct range whole, struct range part) {
  return whole.base == part.base && part.size <= whole.size &&
         part.offset - whole.offset <= whole.size - part.size;
}

static term load_from_choice(term memory, term address, unsigned size) {
  term key = uninterpreted("load", (term[]){memory, address}, 2, size * 8);
  term value = look_up(loads, key);
  count_step();
  if (value || why_given_up())
    return value ? value : key;
  term then = load(argument_of(memory, 1), address, size);
  value = choose(argument_of(memory, 0), then, load(argument_of(memory, 2), address, size));
  if (!why_given_up())
    enter(&loads, key, value);
  return value;
}

term load(term memory, term address, unsigned size) {
  const struct range range = range_at(address, size);
  const struct write *write;
  while ((write = look_up(writes, memory)) && are_apart(write->range, range))
    memory = write->before;
  if (write && covers(write->range, range))
    return slice(write->value, (unsigned)(range.offset - write->range.offset) * 8, size * 8);
  if (is_application(memory, Z3_OP_ITE))
    return load_from_choice(memory, address, size);
  if (is_application(memory, Z3_OP_CONST_ARRAY))
    return number(0, size * 8);
  if (size == 1)
    return Z3_mk_select(z3, memory, address);
  term value = load(memory, address, 1);
  for (unsigned i = 1; i < size; i++)
    value = joined(load(memory, offset_by(address, i), 1), value);
  return value;
}

static bool goes_before(struct range a, struct range b) {
  return a.base == b.base ? a.offset < b.offset : precedes(a.base, b.base);
}

/* Writes that cannot touch each other are kept in one order. */
term store(term memory, term address, term value) {
  const struct write write = {memory, address, value, range_at(address, width_of(value) / 8)};
  const struct write *last = look_up(writes, memory);
  count_step();
  if (last && covers(write.range, last->range))
    return store(last->before, address, value);
  if (last && are_apart(write.range, last->range) && goes_before(write.range, last->range) &&
      !why_given_up())
    return store(store(last->before, address, value), last->address, last->value);
  for (unsigned i = 0; i < write.range.size; i++)
    memory = Z3_mk_store(z3, memory, offset_by(address, i), slice(value, i * 8, 8));
  if (!look_up(writes, memory))
    enter(&writes, memory, g_memdup2(&write, sizeof write));
  return memory;
}

term memories_differ(term a, term b) {
  term place = unknown(ADDRESS_BITS);
  return a == b ? truth(false) : negation(equal(load(a, place, 1), load(b, place, 1)));
}
