/* Compares values by their types, and the blocks that they lead to whatever their addresses.
 *
 * Blocks are paired one to one as pointers to them are met, so two graphs agree only if they have
 * the same shape. Work is queued, never recursed into: the depth of the stack follows the nesting
 * of types, and the time is linear in what is reached. */
#ifndef TWINCALL_WALK_H
#define TWINCALL_WALK_H

#include "difference.h"
#include "spots.h"
#include "support/options.h"
#include "world.h"

/* One object on both sides. Only what overlaps the bytes [from, to) of the new side is compared. */
struct tc_subject {
  uintptr_t at[TC_SIDES];
  const struct tc_type *type[TC_SIDES];
  size_t room; /* how far a flexible array member may reach */
  size_t from;
  size_t to;
  bool is_past_text; /* the bytes from `from` on follow the terminator of a string */
  const struct tc_path *path;
};

/* An argument, the result or a variable: what a path may start from. */
struct tc_root {
  uintptr_t at[TC_SIDES];
  const struct tc_type *type[TC_SIDES];
  struct tc_path path;
};

/* Memory that is not compared, such as an ignored field. Nor are the blocks that it points to. */
struct tc_passed_over {
  uintptr_t at[TC_SIDES];
  size_t size;
};

/* How two pointers are held against each other. */
enum tc_approach {
  TC_BY_PLACE, /* they lead to the same place in blocks that stand for each other */
  TC_BY_VALUE, /* what they point to is equal, wherever it lies */
  TC_NOT_AT_ALL,
};

struct tc_walk {
  struct tc_world *world;
  const struct tc_tolerance *tolerance;
  /* Asked before a difference is described. */
  enum tc_interest (*wants)(struct tc_walk *walk, const struct tc_spot *spot);
  /* Optional, for pointers that are not null. By value, it may set how many bytes count. */
  enum tc_approach (*approach)(struct tc_walk *walk, const uintptr_t value[TC_SIDES],
                               const struct tc_type *type, const struct tc_path *path,
                               size_t *extent);
  /* Optional: whether the project has a function that frees a pointer to this type. */
  bool (*has_destructor)(const struct tc_type *type);
  bool skips_private;        /* what lies behind a pointer to a type that no header defines */
  uintptr_t returned_string; /* on the new side; what follows its terminator does not count */
  size_t returned_length;

  struct tc_vector differences;
  uint32_t way;             /* of the spot that was last asked about */
  const char *undecided;    /* why something that differs may or may not count */
  struct tc_vector ignored; /* of struct tc_passed_over */
  struct tc_arena arena;
  struct tc_vector roots; /* of struct tc_root */
  struct tc_vector pairs;
  struct tc_vector tasks;
  struct tc_table paired[TC_SIDES]; /* the start of a block to its pair's index plus one */
  struct tc_table
      split[TC_SIDES];       /* blocks whose data the other side has in more or fewer blocks */
  struct tc_table constants; /* pairs of addresses that are queued to be compared by value */
  size_t tasks_done;
  size_t pairs_extended;
  size_t pairs_done;
  const struct tc_pair *last_written_in;
  size_t last_written;          /* the new side's last initialised byte there */
  const struct tc_pair *inside; /* the blocks being compared, if any */
};

void tc_walk_reset(struct tc_walk *walk);
void tc_walk_free(struct tc_walk *walk);

void tc_walk_compare(struct tc_walk *walk, const struct tc_subject *subject);

/* The same where the subject's path is a pointer to the memory. With `is_one` that is one object,
 * which may end in a flexible array; else it is an array. Without types, it is bytes. */
void tc_walk_compare_pointees(struct tc_walk *walk, const struct tc_subject *subject, bool is_one);

/* Compares the blocks that both sides have at this address, although no pointer led to them. */
void tc_walk_pair_blocks(struct tc_walk *walk, uintptr_t address, const struct tc_path *path);

/* Two blocks that stand for each other, and whose contents need no comparing. */
void tc_walk_assume_equal(struct tc_walk *walk, const uintptr_t value[TC_SIDES]);

/* Compares everything that the comparisons so far have led to. */
void tc_walk_drain(struct tc_walk *walk);

bool tc_walk_is_paired(const struct tc_walk *walk, enum tc_side side, uintptr_t block);

void tc_walk_pass_over(struct tc_walk *walk, uintptr_t old_at, uintptr_t new_at, size_t size);

/* Lets the name of a difference start from this, although it is not compared itself. */
void tc_walk_add_root(struct tc_walk *walk, const struct tc_root *root);

/* A difference of the caller's own is added in two steps. The second copies its texts. */
enum tc_interest tc_walk_ask(struct tc_walk *walk, struct tc_spot spot);
void tc_walk_add(struct tc_walk *walk, struct tc_difference difference);

/* Both steps, for one that has no more to it than its texts. */
void tc_walk_note(struct tc_walk *walk, struct tc_difference difference);

/* Without memory these call the world's `fail`, so they never return NULL. */
void *tc_walk_take(struct tc_walk *walk, size_t size);
void *tc_walk_push(struct tc_walk *walk, struct tc_vector *vector, size_t item_size);
void tc_walk_put(struct tc_walk *walk, struct tc_table *table, uintptr_t key, uint32_t value);
const struct tc_path *tc_walk_keep(struct tc_walk *walk, const struct tc_path *path);

#endif
