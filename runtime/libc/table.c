/* Finds a row of table.def by name or by address, in constant time. */
#include "libc.h"

#include <pthread.h>
#include <string.h>

/* Assembler labels name each function without its prototype; models.h checks the prototypes. A
 * function that this libc lacks is null. */
#define DECLARE_REAL(name) extern tc_code real_##name __asm__(#name) __attribute__((weak));
#define DECLARE_MODEL(name) extern tc_code tc_model_##name __attribute__((visibility("hidden")));

#define TC_PURE(name) DECLARE_REAL(name)
#define TC_READER(name) DECLARE_REAL(name) DECLARE_MODEL(name)
#define TC_MODEL(name) DECLARE_REAL(name) DECLARE_MODEL(name)
#define TC_ALIAS(name, other) DECLARE_REAL(name) DECLARE_MODEL(other)
#include "table.def"
#undef TC_PURE
#undef TC_READER
#undef TC_MODEL
#undef TC_ALIAS

static const struct row {
  const char *name;
  tc_code *real;
  tc_code *model;
  bool only_reads;
} rows[] = {
#define TC_PURE(name) {#name, real_##name, real_##name, false},
#define TC_READER(name) {#name, real_##name, tc_model_##name, true},
#define TC_MODEL(name) {#name, real_##name, tc_model_##name, false},
#define TC_ALIAS(name, other) {#name, real_##name, tc_model_##other, false},
#include "table.def"
};

enum { ROW_COUNT = sizeof rows / sizeof *rows, SLOT_BITS = 11, SLOT_COUNT = 1 << SLOT_BITS };
_Static_assert(2 * ROW_COUNT <= SLOT_COUNT, "the indexes must stay half empty");

/* Open addressing. A slot holds a row's number plus one. */
static uint16_t by_name[SLOT_COUNT];
static uint16_t by_address[SLOT_COUNT];
static pthread_once_t indexed = PTHREAD_ONCE_INIT;

static size_t first_slot(uint64_t hash) {
  return (hash * 0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

static uint16_t *name_slot(const char *name) {
  uint64_t hash = 0;
  for (const char *c = name; *c; c++)
    hash = hash * 131 + (unsigned char)*c;
  size_t slot = first_slot(hash);
  while (by_name[slot] && strcmp(rows[by_name[slot] - 1].name, name) != 0)
    slot = (slot + 1) % SLOT_COUNT;
  return &by_name[slot];
}

static uint16_t *address_slot(tc_code *function) {
  size_t slot = first_slot((uintptr_t)function);
  while (by_address[slot] && rows[by_address[slot] - 1].real != function)
    slot = (slot + 1) % SLOT_COUNT;
  return &by_address[slot];
}

/* Names that share an address are one function, so any of their rows will do. */
static void build_indexes(void) {
  for (size_t i = ROW_COUNT; i > 0; i--) {
    *name_slot(rows[i - 1].name) = (uint16_t)i;
    if (rows[i - 1].real)
      *address_slot(rows[i - 1].real) = (uint16_t)i;
  }
}

static tc_code *replacement(uint16_t slot) {
  if (!slot)
    return NULL;
  const struct row *row = &rows[slot - 1];
  return row->only_reads && !tc_checks_reads() ? row->real : row->model;
}

tc_code *tc_libc_by_name(const char *name) {
  pthread_once(&indexed, build_indexes);
  return replacement(*name_slot(name));
}

tc_code *tc_libc_by_address(tc_code *function) {
  pthread_once(&indexed, build_indexes);
  return replacement(*address_slot(function));
}

tc_code *tc_allocator_by_name(const char *name) {
  static const char *const names[] = {
#define TC_ALLOCATOR(name) #name,
#include "allocators.def"
  };
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(name, names[i]) == 0)
      return tc_libc_by_name(name);
  return NULL;
}
