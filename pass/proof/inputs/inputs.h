/* Solves for inputs. Nothing here has to be exact: an input counts only once the worker has run it.
 */
#ifndef TWINCALL_INPUTS_H
#define TWINCALL_INPUTS_H

#include "proof/proof.h"

/* The state of one path. Objects get their places from its facts. */
struct world {
  term memory;
  GPtrArray *facts;
  unsigned object_count;
};

/* world.c */
struct world world_new(GHashTable *reach); /* with the variables as the program starts */
struct world world_copy(const struct world *world);
void place_object(struct world *world, term address);
term add_object(struct world *world, uint64_t size);
/* Follows the common functions of libc. Returns the result, or NULL if that is not known. */
term follow_event(struct world *world, const struct exit *exit);

/* A call whose arguments are yet to be chosen. */
struct open_call {
  const struct entry *entry;
  const struct tc_type *signature; /* NULL for a harness */
  GPtrArray *arguments;
  GPtrArray *contents; /* for each, the bytes that it points to; or NULL */
  term made;           /* the storage that it initialises, or NULL */
};

/* calls.c. `object` is what an earlier call made, or NULL. The result is NULL if a parameter is of
 * a kind that the solver does not make. */
struct open_call *open_call_new(const struct check *check, const struct entry *entry, term object,
                                struct world *world);
void open_call_free(struct open_call *call);
/* These go by the solver's last example. */
void add_choices(const struct open_call *call, GPtrArray *lengths, GPtrArray *others);
void spell_call(GString *text, const struct open_call *call);

/* paths.c: follows single paths, those with the fewest choices first. */
struct exploration {
  const struct graph *graph;
  GHashTable *useful; /* the nodes that are worth going to, or NULL for all */
  unsigned most_choices;
  /* Returns whether to go on. */
  bool (*visit)(const struct world *world, const struct segment *segment, void *context);
  void *context;
};
void explore(const struct exploration *exploration, const GPtrArray *arguments,
             const struct world *world);
/* With all that `goals`, a set of functions, are reached through, and whatever else is small. */
struct graph *graph_for_paths(struct symbol *function, GHashTable *goals, struct world *world);
GHashTable *nodes_leading_to(const struct graph *graph, const GPtrArray *stretches);

/* inputs.c: adds "programs" or "inputs" to the answer. */
void propose_inputs(const struct check *check, GPtrArray *open, bool seeks_differences,
                    json_t *answer);

#endif
