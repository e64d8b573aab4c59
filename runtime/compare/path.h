/* The way from a variable to a place inside or behind it, printed as a C expression. */
#ifndef TWINCALL_PATH_H
#define TWINCALL_PATH_H

#include "support/memory.h"
#include "support/text.h"
#include "types.h"

enum tc_kind {
  TC_KIND_RETURN,
  TC_KIND_STATE,
  TC_KIND_OUTPUT,
  TC_KIND_EXIT,
  TC_KIND_CRASH,
  TC_KIND_HANG,
  TC_KIND_LEAK,
  TC_KIND_INVARIANT,
  TC_KIND_SLOW,
  TC_KIND_RACE,
};

const char *tc_kind_name(enum tc_kind kind);

/* Whether one place can differ in several ways. A fault or a leak has only one. */
static inline bool tc_has_ways(enum tc_kind kind) {
  return kind == TC_KIND_RETURN || kind == TC_KIND_STATE || kind == TC_KIND_OUTPUT ||
         kind == TC_KIND_EXIT;
}

enum tc_step { TC_ROOT, TC_FIELD, TC_ELEMENT, TC_POINTEE, TC_BYTE, TC_OWN_BYTE };

struct tc_path {
  const struct tc_path *parent;
  const char *root;
  uint64_t root_identity;
  const char *field;
  int64_t index;
  /* The same for every element of an array and every node of a list or tree, so that one cause
   * makes one finding. */
  uint64_t identity;
  uint64_t position; /* differs for each of them */
  uint8_t step;
  uint8_t kind;
  bool is_private; /* behind a static, or behind a pointer to a type that no header defines */
  bool is_callers; /* the caller made the object, so it knows the type wherever that is defined */
  bool is_past_public; /* it has come through a struct that a public header defines */
  bool is_hidden;      /* a handle whose type says nothing about what is behind it */
  bool is_variable;    /* the root is a global or static variable */
  bool is_kept;        /* it lies in an arena, not on the stack */
};

struct tc_path tc_path_root(const char *name, enum tc_kind kind);
struct tc_path tc_path_field(const struct tc_path *parent, const char *name);
struct tc_path tc_path_element(const struct tc_path *parent, int64_t index);
struct tc_path tc_path_pointee(const struct tc_path *pointer, const struct tc_type *type,
                               int64_t index);
struct tc_path tc_path_byte(const struct tc_path *pointer, int64_t offset);
struct tc_path tc_path_own_byte(const struct tc_path *object, int64_t offset);

/* Copies the steps that still live on the stack. NULL without memory. */
const struct tc_path *tc_path_keep(struct tc_arena *arena, const struct tc_path *path);

/* The middle of a very long path is left out. */
void tc_print_path(struct tc_text *text, const struct tc_path *path);

/* Leaves nothing out. Returns false if the result is no C: too long, or from an unnamed root. */
bool tc_print_whole_path(struct tc_text *text, const struct tc_path *path);

/* A pointer to the place: `p` for `*p`, `p + 2` for `p[2]`, `&p->x` for `p->x`. */
void tc_print_address_of(struct tc_text *text, const struct tc_path *path);

#endif
