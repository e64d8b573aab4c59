/* The pass's view of the runtime's table of libc functions. */
#include "unit.h"

static const struct {
  const char *name;
  enum libc_kind kind;
} rows[] = {
#define TC_PURE(name) {#name, LIBC_PURE},
#define TC_READER(name) {#name, LIBC_READER},
#define TC_MODEL(name) {#name, LIBC_MODELLED},
#define TC_ALIAS(name, other) {#name, LIBC_MODELLED},
#include "libc/table.def"
};

enum libc_kind libc_kind_of(const char *name) {
  static GHashTable *kinds;
  if (!kinds) {
    kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
      g_hash_table_insert(kinds, (char *)rows[i].name, GINT_TO_POINTER(rows[i].kind));
  }
  return GPOINTER_TO_INT(g_hash_table_lookup(kinds, name));
}

bool is_allocator(const char *name) {
  static const char *const names[] = {
#define TC_ALLOCATOR(name) #name,
#include "libc/allocators.def"
      NULL};
  return g_strv_contains(names, name);
}
