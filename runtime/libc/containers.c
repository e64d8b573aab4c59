/* The few parts of libstdc++'s containers that are not in its headers. Each model announces every
 * node that the real function could change, and then calls it. */
#include "models.h"

#define REAL(name) __asm__(name) __attribute__((weak, visibility("default")))

struct tree_node {
  int colour;
  struct tree_node *parent;
  struct tree_node *child[2];
};

struct list_node {
  struct list_node *next;
  struct list_node *previous;
};

struct rehash_policy {
  float most_load;
  size_t next_resize;
};

struct rehash_advice {
  _Bool is_needed;
  size_t buckets;
};

void real_insert(_Bool, struct tree_node *, struct tree_node *, struct tree_node *)
    REAL("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_");
struct tree_node *real_erase(struct tree_node *, struct tree_node *)
    REAL("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_");
void real_hook(struct list_node *, struct list_node *)
    REAL("_ZNSt8__detail15_List_node_base7_M_hookEPS0_");
void real_unhook(struct list_node *) REAL("_ZNSt8__detail15_List_node_base9_M_unhookEv");
void real_transfer(struct list_node *, struct list_node *, struct list_node *)
    REAL("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_");
size_t real_next_buckets(struct rehash_policy *, size_t)
    REAL("_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm");
struct rehash_advice real_need_rehash(struct rehash_policy *, size_t, size_t, size_t)
    REAL("_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm");

/* Rotations beside a node reach its sibling's grandchildren's children, and no further. */
enum { REACH_OF_ROTATIONS = 4 };

static void will_write_node(struct tree_node *node) {
  tc_will_write(&node->colour, sizeof node->colour);
  tc_will_write((void *)&node->parent, sizeof *node - offsetof(struct tree_node, parent));
}

static void will_write_subtree(struct tree_node *node, int depth) {
  if (!node || depth < 0)
    return;
  will_write_node(node);
  will_write_subtree(node->child[0], depth - 1);
  will_write_subtree(node->child[1], depth - 1);
}

static void will_write_path(struct tree_node *node, struct tree_node *header) {
  for (; node != header; node = node->parent)
    will_write_subtree(node, REACH_OF_ROTATIONS);
  will_write_node(header);
}

void tc_model_tree_insert(_Bool is_left, struct tree_node *node, struct tree_node *parent,
                          struct tree_node *header) {
  will_write_node(node);
  will_write_path(parent, header);
  real_insert(is_left, node, parent, header);
}

struct tree_node *tc_model_tree_erase(struct tree_node *node, struct tree_node *header) {
  struct tree_node *lowest = node;
  if (node->child[0] && node->child[1])
    for (lowest = node->child[1]; lowest->child[0];)
      lowest = lowest->child[0];
  will_write_path(lowest, header);
  return real_erase(node, header);
}

static void will_write_links(struct list_node *node) {
  tc_will_write(node, sizeof *node);
}

void tc_model_list_hook(struct list_node *node, struct list_node *before) {
  will_write_links(node);
  will_write_links(before);
  will_write_links(before->previous);
  real_hook(node, before);
}

void tc_model_list_unhook(struct list_node *node) {
  will_write_links(node->next);
  will_write_links(node->previous);
  real_unhook(node);
}

void tc_model_list_transfer(struct list_node *before, struct list_node *first,
                            struct list_node *end) {
  struct list_node *const ends[] = {before, first, end};
  for (size_t i = 0; i < sizeof ends / sizeof *ends; i++) {
    will_write_links(ends[i]);
    will_write_links(ends[i]->previous);
  }
  real_transfer(before, first, end);
}

size_t tc_model_next_buckets(struct rehash_policy *policy, size_t least) {
  tc_will_write(&policy->next_resize, sizeof policy->next_resize);
  return real_next_buckets(policy, least);
}

struct rehash_advice tc_model_need_rehash(struct rehash_policy *policy, size_t buckets,
                                          size_t elements, size_t added) {
  tc_will_write(&policy->next_resize, sizeof policy->next_resize);
  return real_need_rehash(policy, buckets, elements, added);
}
