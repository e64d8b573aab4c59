#include "path.h"

const char *tc_kind_name(enum tc_kind kind) {
  static const char *const names[] = {"return", "state", "output",    "exit", "crash",
                                      "hang",   "leak",  "invariant", "slow", "race"};
  return names[kind];
}

struct tc_path tc_path_root(const char *name, enum tc_kind kind) {
  uint64_t identity = tc_mix_text(0, name);
  return (struct tc_path){.root = name,
                          .root_identity = identity,
                          .identity = identity,
                          .position = identity,
                          .kind = kind};
}

static struct tc_path step_from(const struct tc_path *parent, enum tc_step step, int64_t index) {
  return (struct tc_path){.parent = parent,
                          .root = parent->root,
                          .root_identity = parent->root_identity,
                          .is_variable = parent->is_variable,
                          .index = index,
                          .identity = parent->identity,
                          .position = tc_mix(parent->position + step, index),
                          .step = step,
                          .kind = parent->kind,
                          .is_private = parent->is_private,
                          .is_callers = parent->is_callers,
                          .is_past_public = parent->is_past_public,
                          .is_hidden = parent->is_hidden};
}

struct tc_path tc_path_field(const struct tc_path *parent, const char *name) {
  struct tc_path path = step_from(parent, TC_FIELD, 0);
  path.field = name;
  path.identity = tc_mix_text(parent->identity, name);
  path.position = tc_mix(path.position, path.identity);
  return path;
}

struct tc_path tc_path_element(const struct tc_path *parent, int64_t index) {
  return step_from(parent, TC_ELEMENT, index);
}

struct tc_path tc_path_pointee(const struct tc_path *pointer, const struct tc_type *type,
                               int64_t index) {
  struct tc_path path = step_from(pointer, TC_POINTEE, index);
  /* A caller's struct of a public type may hold a handle, which is still not the caller's. */
  path.is_private |=
      type && type->flags & TC_IS_PRIVATE && (!path.is_callers || path.is_past_public);
  path.is_past_public |= type && type->kind == TC_STRUCT && !(type->flags & TC_IS_PRIVATE);
  if (type && type->kind == TC_STRUCT)
    path.identity = tc_mix_text(pointer->root_identity, tc_name_at(&type->name));
  else
    path.identity = tc_mix(pointer->identity, TC_POINTEE);
  return path;
}

struct tc_path tc_path_byte(const struct tc_path *pointer, int64_t offset) {
  struct tc_path path = step_from(pointer, TC_BYTE, offset);
  /* In a list whose nodes have no type, the same byte of every node is one place. */
  path.identity = pointer->step == TC_BYTE ? pointer->identity : tc_mix(pointer->identity, TC_BYTE);
  return path;
}

struct tc_path tc_path_own_byte(const struct tc_path *object, int64_t offset) {
  return step_from(object, TC_OWN_BYTE, offset);
}

const struct tc_path *tc_path_keep(struct tc_arena *arena, const struct tc_path *path) {
  if (path->is_kept)
    return path;
  struct tc_path *copy = tc_arena_take(arena, sizeof *copy);
  if (!copy)
    return NULL;
  *copy = *path;
  copy->is_kept = true;
  copy->parent = path->parent ? tc_path_keep(arena, path->parent) : NULL;
  return path->parent && !copy->parent ? NULL : copy;
}

enum { MOST_SHOWN_STEPS = 24, MOST_STEPS = 512 };

static bool is_unnamed(const struct tc_path *path) {
  return path->step == TC_FIELD && !*path->field;
}

static const struct tc_path *visible(const struct tc_path *path) {
  while (is_unnamed(path))
    path = path->parent;
  return path;
}

static bool is_plain_dereference(const struct tc_path *path) {
  return path->step == TC_POINTEE && path->index == 0;
}

static void print_steps(struct tc_text *text, const struct tc_path *path, int room,
                        bool is_operand) {
  path = visible(path);
  if (path->step == TC_ROOT || room == 0) {
    tc_print(text, path->step == TC_ROOT ? "%s" : "%s->...", path->root);
    return;
  }
  const struct tc_path *parent = visible(path->parent);
  if (path->step == TC_FIELD) {
    bool arrow = is_plain_dereference(parent);
    print_steps(text, arrow ? parent->parent : parent, room - 1, true);
    tc_print(text, "%s%s", arrow ? "->" : ".", path->field);
  } else if (path->step == TC_BYTE || path->step == TC_OWN_BYTE) {
    tc_print(text, path->step == TC_BYTE ? "((char *)" : "((char *)&");
    print_steps(text, parent, room - 1, false);
    tc_print(text, ")[%ld]", path->index);
  } else if (is_plain_dereference(path)) {
    tc_print(text, is_operand ? "(*" : "*");
    print_steps(text, parent, room - 1, false);
    tc_print(text, "%s", is_operand ? ")" : "");
  } else {
    print_steps(text, parent, room - 1, true);
    tc_print(text, "[%ld]", path->index);
  }
}

void tc_print_path(struct tc_text *text, const struct tc_path *path) {
  print_steps(text, path, MOST_SHOWN_STEPS, false);
}

bool tc_print_whole_path(struct tc_text *text, const struct tc_path *path) {
  int steps = 0;
  for (const struct tc_path *step = path; step->parent && steps < MOST_STEPS; step = step->parent)
    steps++;
  print_steps(text, path, MOST_STEPS, false);
  return *path->root && steps < MOST_STEPS && text->length + 1 < text->capacity;
}

void tc_print_address_of(struct tc_text *text, const struct tc_path *path) {
  path = visible(path);
  if (path->step != TC_POINTEE) {
    tc_print(text, "&");
    tc_print_path(text, path);
    return;
  }
  tc_print_path(text, path->parent);
  if (path->index)
    tc_print(text, " + %ld", path->index);
}
