/* Stands in for the project's caller: builds arguments, keeps the objects that calls make and hand
 * over, and answers callbacks. */
#ifndef TWINCALL_WORKER_CALLS_H
#define TWINCALL_WORKER_CALLS_H

#include "worker/sides/sides.h"

enum { TC_MOST_OBJECTS = 256, TC_MOST_CALLBACKS = 16, TC_STORE_BYTES = 4096, TC_NONE = -1 };

/* An object that calls can be passed. Each side has its own copy, built by its own code. The old
 * side's memory decides whether it is still usable. */
struct tc_object {
  uintptr_t address[TC_SIDES];
  const struct tc_type *type[TC_SIDES]; /* of what the address leads to; NULL for void */
  const struct tc_member *origin;       /* the parameter that it came by; NULL for a result */
  uint8_t kind;
  uint8_t call;   /* that made it */
  int16_t holder; /* the object that it is part of, or TC_NONE */
  int16_t source; /* the first object of the call that made it, or TC_NONE */
  uint8_t extra_references;
  bool is_counted;
  bool is_live;     /* a later call may get it */
  bool is_ended;    /* it was destroyed, so blocks that only it leads to are leaks */
  bool is_callers;  /* the memory is the caller's */
  bool is_borrowed; /* it came as part of another */
  bool is_fleeting; /* good only until its source is changed */
  bool is_stored;   /* a variable of the project leads to it */
  bool was_freed;
};

/* How one call of the input went. It stays until the next input begins. */
struct tc_turn {
  bool is_caught;               /* both sides threw, and the input went on */
  bool is_skipped;              /* there was no object to pass to it */
  bool alternates;              /* with the call before it */
  int16_t given[TC_MOST_LINKS]; /* the object, callback or file for each link; or TC_NONE */
  int16_t made[TC_MOST_LINKS];  /* the object that a slot held afterwards */
  int16_t result;
  uint32_t freed_parameters; /* a bit for each generated block that the call took over */
  uint32_t freed_afterwards; /* likewise, by the caller */
  uint8_t reading_count;
  uint16_t readings[TC_MOST_EXTRAS]; /* of its variable arguments */
};

struct tc_stock {
  size_t count;
  struct tc_object objects[TC_MOST_OBJECTS];
  struct tc_turn turns[TC_MOST_CALLS];
  size_t files;
  bool reuses_file;
  size_t element_size;                      /* the latest that was passed to a call; or 0 */
  uintptr_t slots[TC_MOST_LINKS][TC_SIDES]; /* of the running call */
  uintptr_t result[TC_SIDES];               /* the object that it returned */
};

struct tc_caller {
  struct tc_sides *sides;
  struct tc_stock stock;
  const struct tc_decoded *decoded; /* the running call; NULL with a harness */

  /* In the running call. */
  bool has_ended_object;
  bool has_other_object;   /* each side returned a different one of the known objects */
  bool is_misused;         /* the call was invalid, as when it freed an object still in use */
  bool has_guessed_answer; /* a callback had to guess which result means success */
  bool has_unknown_extra;  /* the new side read a variable argument that the old one did not */

  /* Is told what the project hands to each callback. */
  void (*on_callback)(void *context, const char *name, enum tc_callback_style style,
                      const struct tc_type *signature, const uint8_t *frame);
  void *context;
};

/* For a node that the caller makes and the project links in: the field that gets a generated key,
 * so that nodes differ. NULL if there is none. */
const struct tc_member *tc_key_of_node(const struct tc_member *parameter);

/* picking.c: fills in the running call's turn. False if the call cannot be made. */
bool tc_pick_links(struct tc_caller *caller, const struct tc_decoded *decoded);
/* Whether two parameters got the same object, and the call may change it through one of them. */
bool tc_shares_object(const struct tc_decoded *decoded, const struct tc_turn *turn);
bool tc_is_within(const struct tc_stock *stock, int object, int ancestor);

/* The earlier object, or TC_NONE, that a link of the next call would get. False if the call could
 * not be made. */
bool tc_foresee_object(struct tc_stock *stock, const struct tc_decoded *decoded, size_t call,
                       size_t link, int *given);

/* How a program names an object: by the call that it came from, then by the parameter, and then by
 * how many of that call's objects came by a parameter of that name before it. */
bool tc_came_from(const struct tc_stock *stock, int object, size_t call);
const char *tc_origin_of(const struct tc_object *object);
size_t tc_rank_of(const struct tc_stock *stock, int object);

/* ownership.c: learns from a call that has returned what it made, took over and ended. */
void tc_update_objects(struct tc_caller *caller, const struct tc_decoded *decoded);
/* For a rerun of the new side alone: updates the addresses of the objects that the call made. */
void tc_recall_objects(struct tc_caller *caller, const struct tc_decoded *decoded);

/* arguments.c. It runs as part of a side, whose heap holds what the pointers lead to. */
size_t tc_alignment_for(const struct tc_type *type); /* 0 if malloc's will do */
void tc_build_arguments(struct tc_caller *caller, const struct tc_decoded *decoded,
                        const struct tc_callable_side *side, uint8_t *frame);
void tc_build_value(struct tc_caller *caller, const struct tc_value *value, uint8_t *at);
uintptr_t tc_pointer_argument(const struct tc_sides *sides, enum tc_side side,
                              uint32_t index); /* or 0 */
void tc_name_file(char name[static TC_SCALAR_BYTES], int number);

/* variadics.c. The first two go around a call, as part of its side. */
void tc_open_extras(struct tc_caller *caller, struct tc_decoded *decoded, uint8_t *frame);
void tc_close_extras(struct tc_caller *caller);
const uint64_t *tc_extras_of(enum tc_side side, size_t *count); /* in the latest variadic call */

/* Gives a call that was decoded anew the extras that were read when it ran. */
static inline void tc_recall_extras(struct tc_decoded *decoded, const struct tc_turn *turn) {
  while (decoded->extra_count < turn->reading_count)
    tc_add_extra(decoded, tc_reading(turn->readings[decoded->extra_count]));
}

/* manners.c. The room for an overlap, and the places in it, are counted in elements. */
void tc_set_fields(const struct tc_caller *caller, const struct tc_type *signature,
                   const uint8_t *frame);
void tc_overlap_arguments(const struct tc_decoded *decoded, const struct tc_type *signature,
                          uint8_t *frame);
size_t tc_room_for_overlap(const struct tc_decoded *decoded, const uint32_t index[static 2]);
size_t tc_place_in_overlap(const struct tc_decoded *decoded, int which);
/* A bit for each buffer of the call that the new side still points to, and the old side does
 * not. */
uint32_t tc_newly_kept_parameters(const struct tc_caller *caller);
/* A thunk that frees the buffers in the turn's `freed_afterwards`. `data` is the tc_caller. */
void tc_free_parameters(void *data, void *unused);

/* rounds.c */
void tc_build_bulk(const struct tc_decoded *decoded, const struct tc_type *signature,
                   const uint8_t *frame); /* after the arguments */
void tc_run_rounds(struct tc_caller *caller, const struct tc_callable_side *callable,
                   struct tc_side_state *state);
/* Whether the elements that extend an array count up or down. If not, they repeat the given
 * ones. */
bool tc_elements_count(const struct tc_decoded *decoded, uint32_t index);

/* callbacks.c: stand-ins for the caller's functions, which give both sides the same answers. */
struct tc_callback {
  const struct tc_member *member;
  const struct tc_type *signature;
  uint8_t choices;
  uint64_t later_answer;
  size_t first_answers;
  struct tc_inner_call inner;
  bool is_supplied; /* the project calls it by name */

  size_t progress[TC_SIDES]; /* calls, or bytes read */
  bool gets_addresses;       /* it is passed pointers to the items, as by qsort */
  size_t size;               /* of what a reader has to give */
  uint8_t bytes[TC_LONGEST_BLOB];
};

void tc_register_callbacks(struct tc_caller *caller);
void tc_forget_callbacks(void);
int tc_add_callback(const struct tc_sides *sides,
                    const struct tc_value *value); /* TC_NONE if there are too many */
struct tc_callback *tc_callback_at(int index);     /* NULL past the last */
tc_code *tc_address_of_callback(int index);
uint64_t tc_word_of(const uint8_t *frame, const struct tc_member *parameter); /* 0 for NULL */
const struct tc_type *tc_key_type(const struct tc_caller *caller,
                                  const struct tc_type *pointee); /* NULL if it has no key */
const struct tc_member *tc_echoed_parameter(const struct tc_callback *callback);
bool tc_reads_lines(const struct tc_type *signature); /* of a reader: as fgets does */
bool tc_can_fail(const struct tc_callback *callback); /* of a reader or a writer */
int tc_answer_of_failure(const struct tc_callback *callback);
bool tc_guesses_answer(const struct tc_callback *callback);
size_t tc_size_of_buffer(const struct tc_type *signature, const uint8_t *frame);

/* invariants.c. An invariant's subject is the type that its parameter points to; NULL if it has
 * none. */
const struct tc_type *tc_subject_of(const struct tc_invariant *invariant, enum tc_side side);
bool tc_is_about(const struct tc_invariant *invariant, enum tc_side side,
                 const struct tc_type *type);

/* These run as part of a side. */
bool tc_holds_for(const struct tc_sides *sides, const struct tc_invariant *invariant,
                  uintptr_t object);
bool tc_keeps_invariants(const struct tc_sides *sides, uintptr_t object,
                         const struct tc_type *type);

#endif
