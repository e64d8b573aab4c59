#include "routes.h"

#include "core/registry.h"
#include "pairs.h"

#include <string.h>

enum { MOST_QUEUED = 128, MOST_VISITS = 4096, MOST_INDEXES = 16 };

/* What each step adds to the cost of reading a path. */
enum { INDEX_COST = 1, POINTER_COST = 2, ODD_INDEX_COST = 24, MOST_COST_OF_A_VALUE = 10 };

/* Two views are searched in step: the old and the new side, or one side twice. */
enum { VIEWS = TC_SIDES };

struct node {
  uintptr_t at[VIEWS];
  const struct tc_type *type[VIEWS];
  const struct tc_path *path;
};

struct search {
  struct tc_walk *walk;
  enum tc_side side[VIEWS];
  uintptr_t goal[VIEWS];
  const struct tc_type *type;   /* of the goal */
  const struct tc_path *walked; /* to the goal, or NULL */
  uintptr_t avoided;            /* a pointer that is not followed */
  bool may_be_private;
  size_t indexes[MOST_INDEXES]; /* those above 0 in `walked`, which may be a million steps long */
  size_t index_count;

  struct node queue[MOST_QUEUED];
  size_t queued;
  size_t visits;
  const struct tc_path *best;
  size_t best_cost;
};

/* A pointer with such a name leads to one element. Nobody indexes it, as in `list->tail[1]`. */
static bool is_cursor(const struct tc_path *pointer) {
  static const char *const words[] = {"head", "tail", "first", "last", "next", "prev",  "cur",
                                      "top",  "free", "end",   "pos",  "root", "front", "back"};
  const char *name = pointer->step == TC_FIELD  ? pointer->field
                     : pointer->step == TC_ROOT ? pointer->root
                                                : "";
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (strcasestr(name, words[i]))
      return true;
  return false;
}

static size_t cost_of(const struct tc_path *path) {
  size_t cost = 0;
  for (; path->step != TC_ROOT; path = path->parent) {
    if (path->step == TC_BYTE || path->step == TC_OWN_BYTE)
      cost += ODD_INDEX_COST;
    else if (path->step == TC_POINTEE && path->index == 0)
      cost += POINTER_COST;
    else if (path->step == TC_POINTEE)
      cost +=
          POINTER_COST + (path->index < 0 || is_cursor(path->parent) ? ODD_INDEX_COST : INDEX_COST);
  }
  return cost;
}

static bool is_worth_following(const struct search *search, const struct tc_path *path) {
  return (search->may_be_private || !path->is_private) && cost_of(path) < search->best_cost;
}

/* A struct shares its address with its first field, and bit-fields share theirs. */
static bool is_goal(const struct search *search, const struct node *node) {
  const struct tc_type *type = node->type[1];
  const struct tc_path *walked = search->walked;
  if (node->at[0] != search->goal[0] || node->at[1] != search->goal[1] ||
      type->kind != search->type->kind || type->size != search->type->size)
    return false;
  if (walked && walked->step == TC_FIELD)
    return node->path->step == TC_FIELD && tc_is_same_name(node->path->field, walked->field);
  return tc_is_same_name(tc_name_at(&type->name), tc_name_at(&search->type->name));
}

static void visit(struct search *search, const struct node *node);

static struct node element_of(const struct node *first, size_t index, const struct tc_path *path) {
  struct node element = *first;
  for (int view = 0; view < VIEWS; view++)
    element.at[view] += index * first->type[view]->size;
  element.path = path;
  return element;
}

static void visit_fields(struct search *search, const struct node *whole) {
  for (uint32_t i = 0; i < whole->type[1]->member_count; i++) {
    const struct tc_member *member[VIEWS] = {tc_counterpart_of(whole->type[0], whole->type[1], i),
                                             &tc_members_of(whole->type[1])[i]};
    if (!member[0] || member[1]->flags & TC_MEMBER_IGNORED)
      continue;
    struct tc_path path = tc_path_field(whole->path, tc_name_at(&member[1]->name));
    struct node field = {.path = &path};
    for (int view = 0; view < VIEWS; view++) {
      field.at[view] = whole->at[view] + member[view]->position / 8;
      field.type[view] = tc_type_of(member[view]);
    }
    visit(search, &field);
  }
}

static bool has_layouts(const struct node *node) {
  return node->type[0] && node->type[1] && tc_has_layout(node->type[0]) &&
         tc_has_layout(node->type[1]) && node->type[0]->kind == node->type[1]->kind;
}

static void visit_elements(struct search *search, const struct node *array) {
  const struct node first = {.at = {array->at[0], array->at[1]},
                             .type = {tc_target_of(array->type[0]), tc_target_of(array->type[1])}};
  if (!has_layouts(&first))
    return;
  size_t count = array->type[1]->size / first.type[1]->size;
  size_t around_goal = (search->goal[1] - first.at[1]) / first.type[1]->size;
  size_t start = around_goal < count ? around_goal : 0;
  size_t end = around_goal < count ? around_goal + 1 : count;
  for (size_t i = start; i < end && search->visits < MOST_VISITS; i++) {
    struct tc_path path = tc_path_element(array->path, (int64_t)i);
    struct node element = element_of(&first, i, &path);
    visit(search, &element);
  }
}

/* Breadth first, so that short paths are met before the visits run out. */
static void enqueue(struct search *search, struct node node) {
  for (size_t i = 0; i < search->queued; i++)
    if (search->queue[i].at[1] == node.at[1] && search->queue[i].type[1] == node.type[1] &&
        search->queue[i].at[0] == node.at[0] &&
        cost_of(search->queue[i].path) <= cost_of(node.path))
      return;
  if (search->queued == MOST_QUEUED || !is_worth_following(search, node.path))
    return;
  node.path = tc_walk_keep(search->walk, node.path);
  search->queue[search->queued++] = node;
}

static void enqueue_element(struct search *search, const struct node *first, size_t index) {
  struct tc_path path = tc_path_pointee(first->path, first->type[1], (int64_t)index);
  enqueue(search, element_of(first, index, &path));
}

/* Besides the first element, it tries the one that holds the goal and those that the comparison
 * went through. A block of unknown size is taken to be as long as the comparison found it. */
static void enqueue_pointees(struct search *search, const struct node *first,
                             struct tc_region block) {
  size_t each = first->type[1]->size;
  size_t count = block.size ? (block.start + block.size - first->at[1]) / each : SIZE_MAX;
  size_t around_goal = (search->goal[1] - first->at[1]) / each;
  enqueue_element(search, first, 0);
  if (block.size && around_goal < count)
    enqueue_element(search, first, around_goal);
  if (first->type[1]->kind != TC_STRUCT)
    return;
  for (size_t i = 0; i < search->index_count; i++)
    if (search->indexes[i] < count)
      enqueue_element(search, first, search->indexes[i]);
}

static void follow(struct search *search, const struct node *pointer) {
  struct tc_world *world = search->walk->world;
  struct node first = {.path = pointer->path};
  struct tc_region block = {0};
  for (int view = 0; view < VIEWS; view++) {
    struct tc_sample sample;
    world->read(world, search->side[view], pointer->at[view], sizeof(void *), &sample);
    first.at[view] = tc_word_in(sample.bytes);
    if (!first.at[view] || tc_any_set(sample.unknown, sizeof(void *)))
      return;
    first.type[view] = tc_complete_type(tc_target_of(pointer->type[view]), search->side[view]);
    block = world->region_of(world, search->side[view], first.at[view], false);
    if (block.kind == TC_DEAD)
      return;
  }
  if (has_layouts(&first))
    enqueue_pointees(search, &first, block);
}

static void visit(struct search *search, const struct node *node) {
  const struct tc_type *type = node->type[1];
  if (search->visits++ >= MOST_VISITS || !has_layouts(node))
    return;
  if (is_goal(search, node)) {
    if (is_worth_following(search, node->path)) {
      search->best = tc_walk_keep(search->walk, node->path);
      search->best_cost = cost_of(node->path);
    }
    return;
  }
  if (!(type->flags & TC_HOLDS_POINTERS) && search->goal[1] - node->at[1] >= type->size)
    return;
  if (type->kind == TC_STRUCT)
    visit_fields(search, node);
  else if (type->kind == TC_ARRAY)
    visit_elements(search, node);
  else if (type->kind == TC_POINTER && node->at[1] != search->avoided)
    follow(search, node);
}

/* A finding about the result stays one about the result, so its path keeps that root. */
static const struct tc_path *run(struct search *search) {
  for (const struct tc_path *step = search->walked; step; step = step->parent)
    if (step->step == TC_POINTEE && step->index > 0 && search->index_count < MOST_INDEXES)
      search->indexes[search->index_count++] = (size_t)step->index;
  const struct tc_root *roots = search->walk->roots.items;
  for (size_t i = 0; i < search->walk->roots.count; i++) {
    struct node root = {.path = &roots[i].path};
    for (int view = 0; view < VIEWS; view++) {
      root.at[view] = roots[i].at[search->side[view]];
      root.type[view] = roots[i].type[search->side[view]];
    }
    if (*root.path->root && (!search->walked || search->walked->kind == root.path->kind))
      enqueue(search, root);
  }
  for (size_t i = 0; i < search->queued; i++)
    visit(search, &search->queue[i]);
  return search->best;
}

const struct tc_path *tc_better_path(struct tc_walk *walk, const struct tc_path *walked,
                                     const uintptr_t at[TC_SIDES], const struct tc_type *type) {
  size_t cost = cost_of(walked);
  if (!type || cost <= POINTER_COST + INDEX_COST)
    return NULL;
  return run(&(struct search){.walk = walk,
                              .side = {TC_OLD, TC_NEW},
                              .goal = {at[TC_OLD], at[TC_NEW]},
                              .type = type,
                              .walked = walked,
                              .may_be_private = walked->is_private,
                              .best_cost = cost});
}

const struct tc_path *tc_other_path_to(struct tc_walk *walk, const struct tc_pointer *pointer) {
  if (!tc_has_layout(pointer->pointee))
    return NULL;
  struct search search = {.walk = walk,
                          .side = {pointer->side, pointer->side},
                          .goal = {pointer->value, pointer->value},
                          .type = pointer->pointee,
                          .avoided = pointer->at,
                          .may_be_private = pointer->path->is_private,
                          .best_cost = MOST_COST_OF_A_VALUE};
  const struct tc_placed_global *placed = tc_global_around(pointer->value);
  if (placed && placed->global->name) {
    const struct tc_type *type = placed->global->side[placed->side].type;
    struct tc_path path = tc_path_root(placed->global->name, TC_KIND_STATE);
    enqueue(&search, (struct node){{placed->address, placed->address}, {type, type}, &path});
  }
  return run(&search);
}
