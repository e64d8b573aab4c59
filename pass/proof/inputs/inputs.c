/* Looks for calls that reach code which the search did not, or on which the results differ. A call
 * starts from the program's first state, or from an object that one other call made. */
#include "inputs.h"

#include "check/shapes.h"
#include "proof/meanings.h"

enum {
  MOST_PROPOSALS = 40,
  MOST_ENTRIES = 8,
  VARIANTS = 3,
  MOST_PINS = 12,
  CHOICES_TO_REACH = 400,
  CHOICES_TO_END = 24,
  SECONDS_FOR_DIFFERENCES = 1, /* most often there is none to find */
};

struct hunt {
  const struct check *check;
  json_t *proposals;
  GRand *random;
  GPtrArray *open; /* stretches */

  /* Of the current entry. */
  struct open_call *maker; /* or NULL */
  struct open_call *call;
  struct world world;
  term object;
  struct graph *old_graph;
  term new_result;
  bool has_difference;
};

static void propose_example(const struct hunt *hunt) {
  g_autoptr(GString) text = g_string_new(hunt->call->signature ? "twincall program 1\n" : "");
  if (hunt->maker) {
    g_string_append(text, "$0 = ");
    spell_call(text, hunt->maker);
  }
  spell_call(text, hunt->call);
  json_t *proposal = json_text(text->str);
  bool is_new = json_array_size(hunt->proposals) < MOST_PROPOSALS;
  for (size_t i = 0; i < json_array_size(hunt->proposals); i++)
    is_new &= !json_equal(proposal, json_array_get(hunt->proposals, i));
  if (is_new)
    json_array_append(hunt->proposals, proposal);
  json_decref(proposal);
}

/* Gives as many of the choices random values as the facts allow, a half at a time. */
static void pin(const struct hunt *hunt, GPtrArray *facts, const term *choices, guint count,
                bool from_end, unsigned *tries) {
  if (count == 0 || (*tries)++ >= MOST_PINS)
    return;
  const guint before = facts->len;
  for (guint i = 0; i < count; i++)
    g_ptr_array_add(facts, equal(choices[i], number(g_rand_int_range(hunt->random, 1, 256),
                                                    width_of(choices[i]))));
  if (ask(facts, truth(true), GLANCE) == POSSIBLE)
    return;
  g_ptr_array_set_size(facts, (int)before);
  for (int half = 0; count > 1 && half < 2; half++) {
    if (half == from_end)
      pin(hunt, facts, choices, count / 2, from_end, tries);
    else
      pin(hunt, facts, choices + count / 2, count - count / 2, from_end, tries);
  }
}

/* The solver leaves what is free at zero, where most mistakes do not show; and behind a checksum no
 * mutation can vary it. */
static void propose_variants(const struct hunt *hunt, GPtrArray *facts) {
  g_autoptr(GPtrArray) lengths = g_ptr_array_new();
  g_autoptr(GPtrArray) choices = g_ptr_array_new();
  propose_example(hunt);
  add_choices(hunt->call, lengths, choices);
  FOR_EACH (term, length, lengths)
    g_ptr_array_add(facts, equal(length, in_example(length)));
  for (int variant = 1; variant < VARIANTS; variant++) {
    g_autoptr(GPtrArray) pinned = g_ptr_array_copy(facts, NULL, NULL);
    pin(hunt, pinned, (const term *)choices->pdata, choices->len, variant % 2, &(unsigned){0});
    propose_example(hunt);
  }
}

static bool visit_for_stretches(const struct world *world, const struct segment *segment,
                                void *context) {
  const struct hunt *hunt = context;
  g_autoptr(GPtrArray) stretches = g_ptr_array_copy(hunt->open, NULL, NULL);
  FOR_EACH (const struct stretch *, stretch, stretches) {
    term path = path_to_stretch(segment, stretch);
    if (!g_ptr_array_find(hunt->open, stretch, NULL) ||
        ask(world->facts, path, FULL_EFFORT) != POSSIBLE)
      continue;
    g_autoptr(GPtrArray) facts = g_ptr_array_copy(world->facts, NULL, NULL);
    g_ptr_array_add(facts, path);
    for (guint i = hunt->open->len; i-- > 0;)
      if (in_example(path_to_stretch(segment, hunt->open->pdata[i])) == truth(true))
        g_ptr_array_remove_index(hunt->open, i);
    if (stretch->function->unit->side == TC_NEW)
      propose_variants(hunt, facts);
    else
      propose_example(hunt);
  }
  return hunt->open->len > 0 && json_array_size(hunt->proposals) < MOST_PROPOSALS;
}

static bool is_return(const struct exit *exit) {
  return exit->from && LLVMIsAReturnInst(last_of(exit->from));
}

static bool visit_old_ends(const struct world *world, const struct segment *segment,
                           void *context) {
  struct hunt *hunt = context;
  FOR_EACH (const struct exit *, exit, segment->exits) {
    if (is_return(exit) && !hunt->has_difference &&
        ask(world->facts,
            both(exit->condition, negation(equal(exit->operands->pdata[0], hunt->new_result))),
            FULL_EFFORT) == POSSIBLE) {
      propose_example(hunt);
      hunt->has_difference = true;
    }
  }
  return !hunt->has_difference;
}

static bool visit_new_ends(const struct world *world, const struct segment *segment,
                           void *context) {
  struct hunt *hunt = context;
  FOR_EACH (const struct exit *, exit, segment->exits) {
    if (!is_return(exit) || hunt->has_difference)
      continue;
    struct world again = world_copy(world);
    again.memory = hunt->world.memory;
    add_conjuncts(again.facts, exit->condition);
    hunt->new_result = exit->operands->pdata[0];
    explore(&(struct exploration){hunt->old_graph, NULL, CHOICES_TO_END, visit_old_ends, hunt},
            hunt->call->arguments, &again);
    g_ptr_array_unref(again.facts);
  }
  return !hunt->has_difference;
}

/* Goes on from the first way in which the maker gives an object. */
static bool visit_maker(const struct world *world, const struct segment *segment, void *context) {
  struct hunt *hunt = context;
  FOR_EACH (const struct exit *, exit, segment->exits) {
    if (!is_return(exit) || (!hunt->maker->made && exit->operands->len == 0))
      continue;
    term object = hunt->maker->made ? hunt->maker->made : exit->operands->pdata[0];
    object = resized(object, ADDRESS_BITS, false);
    term works = both(exit->condition, negation(equal(object, number(0, ADDRESS_BITS))));
    if (ask(world->facts, works, GLANCE) != POSSIBLE)
      continue;
    g_ptr_array_unref(hunt->world.facts);
    hunt->world = world_copy(world);
    hunt->world.memory = exit->memory;
    add_conjuncts(hunt->world.facts, works);
    hunt->object = object;
    return false;
  }
  return true;
}

static const struct entry *maker_for(const struct check *check, const struct entry *entry) {
  FOR_EACH (const struct entry *, maker, check->entries)
    if (entry->needs && is_called(maker) && !maker->needs && (maker->makes & entry->needs))
      return maker;
  return NULL;
}

static void make_object(struct hunt *hunt, const struct entry *maker) {
  g_autoptr(GHashTable) no_goals = g_hash_table_new(NULL, NULL);
  hunt->maker = open_call_new(hunt->check, maker, NULL, &hunt->world);
  struct graph *graph = hunt->maker ? graph_for_paths(maker->symbol, no_goals, &hunt->world) : NULL;
  if (!graph)
    return;
  explore(&(struct exploration){graph, NULL, CHOICES_TO_END, visit_maker, hunt},
          hunt->maker->arguments, &hunt->world);
  graph_free(graph);
}

static bool begin_entry(struct hunt *hunt, const struct entry *entry) {
  const struct entry *maker = maker_for(hunt->check, entry);
  g_autoptr(GHashTable) reach = reach_of(entry->symbol);
  add_reach(reach, entry->symbol->counterpart);
  if (maker)
    add_reach(reach, maker->symbol);
  begin_attempt();
  hunt->world = world_new(reach);
  hunt->object = NULL;
  if (maker)
    make_object(hunt, maker);
  hunt->call = open_call_new(hunt->check, entry, hunt->object, &hunt->world);
  return hunt->call;
}

static void end_entry(struct hunt *hunt) {
  g_clear_pointer(&hunt->maker, open_call_free);
  g_clear_pointer(&hunt->call, open_call_free);
  g_ptr_array_unref(hunt->world.facts);
}

static void seek_stretches(struct hunt *hunt, struct symbol *function, GHashTable *goals) {
  struct graph *graph = graph_for_paths(function, goals, &hunt->world);
  if (!graph)
    return;
  g_autoptr(GHashTable) useful = nodes_leading_to(graph, hunt->open);
  if (g_hash_table_size(useful) > 0)
    explore(&(struct exploration){graph, useful, CHOICES_TO_REACH, visit_for_stretches, hunt},
            hunt->call->arguments, &hunt->world);
  graph_free(graph);
}

static void seek_difference(struct hunt *hunt, struct symbol *function, GHashTable *goals) {
  struct graph *graph = graph_for_paths(function, goals, &hunt->world);
  hunt->old_graph = graph_for_paths(function->counterpart, goals, &hunt->world);
  hunt->has_difference = false;
  if (graph && hunt->old_graph)
    explore(&(struct exploration){graph, NULL, CHOICES_TO_END, visit_new_ends, hunt},
            hunt->call->arguments, &hunt->world);
  g_clear_pointer(&graph, graph_free);
  g_clear_pointer(&hunt->old_graph, graph_free);
}

static int compare_reaches(const void *a, const void *b) {
  return (int)g_hash_table_size((*(struct entry *const *)a)->reach) -
         (int)g_hash_table_size((*(struct entry *const *)b)->reach);
}

/* The smallest first. */
static GPtrArray *entries_reaching(const struct check *check, GHashTable *goals) {
  GPtrArray *entries = g_ptr_array_new();
  FOR_EACH (struct entry *, entry, check->entries) {
    if (!is_called(entry) || !entry->symbol->counterpart ||
        (check->harness[TC_NEW] && entry->symbol != check->harness[TC_NEW]) ||
        !stands_for_counterpart(entry->symbol))
      continue;
    g_autoptr(GHashTable) reach = reach_of(entry->symbol);
    add_reach(reach, entry->symbol->counterpart);
    bool has_goal = false;
    FOR_EACH_SYMBOL (goal, goals)
      has_goal |= g_hash_table_contains(reach, goal);
    if (has_goal)
      g_ptr_array_add(entries, entry);
  }
  g_ptr_array_sort(entries, compare_reaches);
  return entries;
}

static bool returns_integer(const struct hunt *hunt) {
  const struct tc_type *result = hunt->call->signature ? tc_target_of(hunt->call->signature) : NULL;
  return result && tc_is_integer(result);
}

static void hunt_for(struct hunt *hunt, const GPtrArray *stretches, bool seeks_differences) {
  g_autoptr(GHashTable) goals = g_hash_table_new(NULL, NULL);
  FOR_EACH (const struct stretch *, stretch, stretches)
    g_hash_table_add(goals, (void *)stretch->function);
  g_autoptr(GPtrArray) entries = entries_reaching(hunt->check, goals);
  unsigned tried = 0;
  FOR_EACH (const struct entry *, entry, entries) {
    if (tried == MOST_ENTRIES || stretches->len == 0 || is_out_of_time())
      break;
    const bool is_open = begin_entry(hunt, entry);
    tried += is_open;
    if (is_open && seeks_differences && returns_integer(hunt))
      seek_difference(hunt, entry->symbol, goals);
    for (int side = 0; is_open && !seeks_differences && side < TC_SIDES; side++)
      seek_stretches(hunt, side ? entry->symbol->counterpart : entry->symbol, goals);
    end_entry(hunt);
  }
}

void propose_inputs(const struct check *check, GPtrArray *open, bool seeks_differences,
                    json_t *answer) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  struct hunt hunt = {.check = check, .proposals = json_array(), .random = random, .open = open};
  hunt_for(&hunt, open, false);
  if (seeks_differences) {
    shorten_time(SECONDS_FOR_DIFFERENCES);
    hunt_for(&hunt, check->twin.stretches, true);
  }
  json_object_set_new(answer, check->harness[TC_NEW] ? "inputs" : "programs", hunt.proposals);
}
