/* A first draft of a call of a target, for the harness that the driver offers. It is C that takes
 * `text`, `text_size` and `next_number()` from that harness. */
#include "executables.h"

#include "shapes.h"

#include <string.h>

enum { DEEPEST_MAKER = 2 };

struct sketch {
  const struct check *check;
  GString *code;
  unsigned variables;
};

static char *append_arguments(struct sketch *sketch, const struct entry *entry, int depth);

/* Of the entries that make this object without needing another, the one with the fewest
 * parameters. */
static const struct entry *find_maker(const struct check *check, const struct tc_type *object) {
  const struct entry *best = NULL;
  FOR_EACH (const struct entry *, entry, check->entries) {
    if (!entry->signature[TC_NEW])
      continue;
    const struct tc_type *signature = signature_of(check, entry, TC_NEW);
    const struct tc_type *result = tc_target_of(signature);
    if (!entry->makes || entry->needs || !is_pointer(result) || !tc_target_of(result) ||
        strcmp(tc_name_at(&tc_target_of(result)->name), tc_name_at(&object->name)) != 0)
      continue;
    if (!best || signature->member_count < signature_of(check, best, TC_NEW)->member_count)
      best = entry;
  }
  return best;
}

static char *value_of_pointer(struct sketch *sketch, const struct tc_type *type,
                              const char *spelling, int depth) {
  const struct tc_type *target = tc_target_of(type);
  if (tc_is_byte(target))
    return g_strdup_printf("(%s)text", spelling);
  const struct entry *maker = is_kind(target, TC_STRUCT) || is_kind(target, TC_OPAQUE)
                                  ? find_maker(sketch->check, target)
                                  : NULL;
  if (maker && depth < DEEPEST_MAKER) {
    g_autofree char *arguments = append_arguments(sketch, maker, depth + 1);
    return g_strdup_printf("%s(%s)", maker->symbol->source_name, arguments);
  }
  if (!target || !tc_has_layout(target) || target->flags & TC_IS_PRIVATE || target->size == 0)
    return NULL;
  return g_strdup_printf("(%s)zeros(%zu)", spelling, (size_t)target->size);
}

/* A C expression for the parameter, or NULL if the user has to write one. */
static char *value_of(struct sketch *sketch, const struct tc_type *signature, uint32_t index,
                      int depth) {
  const struct tc_type *type = type_of(signature, index);
  if (is_pointer(type))
    return value_of_pointer(sketch, type, spelling_of(signature, index), depth);
  if (!tc_is_integer(type) && !is_kind(type, TC_FLOAT))
    return NULL;
  bool is_size = false;
  for (uint32_t i = 0; i < signature->member_count; i++)
    is_size |= is_pointer(type_of(signature, i)) && length_of(signature, i) == (int)index;
  return g_strdup_printf("(%s)%s", spelling_of(signature, index),
                         is_size ? "text_size" : "next_number()");
}

/* Declares a variable for each parameter, and returns their names as an argument list. */
static char *append_arguments(struct sketch *sketch, const struct entry *entry, int depth) {
  const struct tc_type *signature = signature_of(sketch->check, entry, TC_NEW);
  GString *names = g_string_new(NULL);
  for (uint32_t i = 0; i < signature->member_count; i++) {
    g_autofree char *value = value_of(sketch, signature, i, depth);
    const char *spelling = spelling_of(signature, i);
    g_autofree char *name = g_strdup_printf(
        "%s%u", *name_of(signature, i) ? name_of(signature, i) : "argument", ++sketch->variables);
    g_string_append_printf(sketch->code,
                           strpbrk(spelling, "([")           ? "__typeof__(%s) %s"
                           : g_str_has_suffix(spelling, "*") ? "%s%s"
                                                             : "%s %s",
                           spelling, name);
    g_string_append_printf(sketch->code, " = %s;%s\n", value ? value : "{0}",
                           value ? "" : " /* TODO: give it a value */");
    g_string_append_printf(names, "%s%s", i ? ", " : "", name);
  }
  return g_string_free(names, false);
}

char *sketch_call(const struct check *check, const struct entry *entry) {
  if (g_str_has_prefix(entry->symbol->name, "_Z"))
    return NULL;
  struct sketch sketch = {check, g_string_new(NULL), 0};
  g_autofree char *arguments = append_arguments(&sketch, entry, 0);
  g_string_append_printf(sketch.code, "%s(%s);\n", entry->symbol->source_name, arguments);
  return g_string_free(sketch.code, false);
}
