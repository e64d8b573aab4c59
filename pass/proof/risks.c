/* The new side may touch only bytes that the old side touches between the same two events, and be
 * undefined only where the old side is, in the same way. So a sanitizer has nothing new to report.
 */
#include "proof.h"

static bool is_stand_in(const struct risk *old, const struct risk *new) {
  return (old->kind == new->kind || (old->kind == WRITE_RISK && new->kind == READ_RISK)) &&
         (!new->type || old->type == new->type);
}

static bool is_taken_by_form(const struct risk *new, GHashTable *old_by_subject) {
  const GPtrArray *alike = g_hash_table_lookup(old_by_subject, new->what);
  term when = truth(false);
  for (guint i = 0; alike && i < alike->len; i++) {
    const struct risk *old = alike->pdata[i];
    if (!is_stand_in(old, new) || old->size < new->size)
      continue;
    if (old->when == new->when)
      return true;
    when = either(when, old->when);
  }
  return implies(new->when, when);
}

/* For an access: that it touches the byte. */
static term comes_true(const struct risk *risk, term byte) {
  const term parts[] = {risk->when, risk->size ? Z3_mk_bvult(z3, difference(byte, risk->what),
                                                             number(risk->size, ADDRESS_BITS))
                                               : risk->what};
  return Z3_mk_and(z3, 2, parts);
}

static term goes_astray(const struct risk *access) {
  return Z3_mk_and(z3, 2, (term[]){access->when, Z3_mk_not(z3, is_mappable(access->what))});
}

static term any_of(const GPtrArray *claims) {
  return claims->len ? Z3_mk_or(z3, claims->len, (const term *)claims->pdata) : truth(false);
}

/* Settles the first of the open risks, along with all of its kind and type. */
static void compare_kind(const GPtrArray *facts, const GArray *old, GPtrArray *open) {
  const struct risk *first = open->pdata[0];
  term byte = unknown(ADDRESS_BITS);
  g_autoptr(GPtrArray) of_old = g_ptr_array_new();
  g_autoptr(GPtrArray) of_new = g_ptr_array_new();
  for (guint i = 0; i < old->len; i++) {
    const struct risk *risk = &g_array_index(old, struct risk, i);
    if (is_stand_in(risk, first))
      g_ptr_array_add(of_old, comes_true(risk, byte));
    else if (risk->size && first->kind == g_intern_static_string("pointer_overflow"))
      g_ptr_array_add(of_old, goes_astray(risk)); /* so that `*p` may become `p[0]` */
  }
  for (guint i = open->len; i-- > 0;) {
    const struct risk *risk = open->pdata[i];
    if (risk->kind == first->kind && risk->type == first->type)
      g_ptr_array_add(of_new, comes_true(g_ptr_array_remove_index(open, i), byte));
  }
  if (!is_impossible(facts,
                     Z3_mk_and(z3, 2, (term[]){any_of(of_new), Z3_mk_not(z3, any_of(of_old))})))
    give_up(first->size ? "it may %s other memory" : "it may have new undefined behaviour (%s)",
            first->kind);
}

void compare_risks(const GPtrArray *facts, const GArray *old, const GArray *new) {
  g_autoptr(GHashTable) old_by_subject =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < old->len; i++) {
    struct risk *risk = &g_array_index(old, struct risk, i);
    if (!g_hash_table_contains(old_by_subject, risk->what))
      g_hash_table_insert(old_by_subject, risk->what, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(old_by_subject, risk->what), risk);
  }
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  for (guint i = 0; i < new->len; i++)
    if (!is_taken_by_form(&g_array_index(new, struct risk, i), old_by_subject))
      g_ptr_array_add(open, &g_array_index(new, struct risk, i));
  while (open->len > 0 && !why_given_up())
    compare_kind(facts, old, open);
}
