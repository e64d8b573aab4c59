#include "subject/connected.h"

#include "sources/includes.h"
#include "support/strings.h"
#include "syntax/kinds.h"
#include "syntax/pieces.h"

#include <string.h>

/* How a node is tied to the patch. Whatever defines a name that a NEEDED or INVOLVED node uses is
 * NEEDED. Whatever uses a name of an INVOLVED node is INVOLVED too. */
typedef enum { APART, NEEDED, INVOLVED } Bond;

/* A source, or one definition of a header. */
typedef struct {
  const char *source; /* NULL for a header's definition */
  GHashTable *names;  /* that others may use */
  GHashTable *words;
  bool is_shared; /* it has state or is an object's type, so its users can affect each other */
  bool pastes;    /* it has ##, so it may use or define names that the text does not show */
  Bond bond;
} Node;

typedef struct {
  Revision *revision;
  GPtrArray *nodes;
  GHashTable *pieces;   /* by path */
  GHashTable *users;    /* of nodes, by word */
  GHashTable *definers; /* likewise */
} Graph;

static void node_free(void *data) {
  Node *node = data;
  g_hash_table_unref(node->names);
  g_hash_table_unref(node->words);
  g_free(node);
}

static Node *add_node(const Graph *graph, const char *source) {
  Node *node = g_new(Node, 1);
  *node = (Node){.source = source, .names = string_set_new(), .words = string_set_new()};
  g_ptr_array_add(graph->nodes, node);
  return node;
}

static void absorb(const Graph *graph, Node *node, const Piece *piece) {
  unsigned count = 0;
  const Token *tokens =
      outline_tokens_on(revision_outline(graph->revision, piece->path), piece->first_line,
                        piece->last_line + 1 - piece->first_line, &count);
  bool is_inside = false;
  bool has_pointer = false;
  for (unsigned i = 0; i < count; i++) {
    node->pastes |= i > 0 && token_is(&tokens[i - 1], "#") && token_is(&tokens[i], "#");
    node->is_shared |= is_inside && token_is(&tokens[i], "static");
    is_inside |= token_is(&tokens[i], "{");
    has_pointer |= token_is(&tokens[i], "*");
  }
  bool is_value = false;
  for (const char *const *word = WORDS("const", "typedef", "enum"); *word; word++)
    is_value |= g_hash_table_contains(piece->words, *word);
  node->is_shared |= piece->is_declaration &&
                     (has_pointer || !is_value || g_hash_table_contains(piece->words, "struct") ||
                      g_hash_table_contains(piece->words, "union"));
  string_set_merge(node->words, piece->words);
}

static const GPtrArray *pieces_of(const Graph *graph, const char *path) {
  GPtrArray *pieces = g_hash_table_lookup(graph->pieces, path);
  if (pieces)
    return pieces;
  pieces = pieces_new();
  pieces_add(pieces, path, revision_outline(graph->revision, path)->tokens);
  g_hash_table_insert(graph->pieces, g_strdup(path), pieces);
  for (guint i = 0; is_header(path) && i < pieces->len; i++) {
    Node *node = add_node(graph, NULL);
    absorb(graph, node, pieces->pdata[i]);
    FOR_EACH (const char *, name, ((const Piece *)pieces->pdata[i])->names)
      string_set_add(node->names, name);
  }
  return pieces;
}

/* Whether including this file puts code into the includer even if that uses none of its names, as
 * with a .c or .inc file, or a header that defines external symbols. */
static bool emits_code(const Graph *graph, const char *path) {
  FOR_EACH (const Piece *, piece, pieces_of(graph, path))
    if (piece->names->len == 0)
      return true;
  return !is_header(path) || g_hash_table_size(revision_outline(graph->revision, path)->exports);
}

static void add_source(const Graph *graph, const Subject *subject, const Unit *unit) {
  Node *node = add_node(graph, unit->path);
  g_autoptr(GHashTable) reached = includes_reached(graph->revision, unit);
  g_autoptr(GPtrArray) paths = string_set_sorted(reached);
  FOR_EACH (const char *, path, paths) {
    const Outline *outline = revision_outline(graph->revision, path);
    if (outline->has_mark || strings_contain_sorted(subject->differing_files, path) ||
        (is_cxx(path) && !is_auxiliary(unit->path)))
      node->bond = INVOLVED;
    if (!emits_code(graph, path))
      continue;
    FOR_EACH (const Piece *, piece, pieces_of(graph, path))
      absorb(graph, node, piece);
    string_set_merge(node->words, outline->words);
    string_set_merge(node->names, outline->exports);
  }
  g_hash_table_remove(node->names, "main");
}

static void list_under(GHashTable *lists, GHashTable *keys, Node *node) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, keys);
  for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
    if (!g_hash_table_contains(lists, key))
      g_hash_table_insert(lists, key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(lists, key), node);
  }
}

/* Raises the nodes that `lists` has under these keys to `bond`, and queues them. Each list is then
 * removed, so that it is followed only once. */
static void draw_in(GHashTable *lists, GHashTable *keys, Bond bond, GPtrArray *queue) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, keys);
  for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
    const GPtrArray *nodes = g_hash_table_lookup(lists, key);
    for (guint i = 0; nodes && i < nodes->len; i++) {
      Node *node = nodes->pdata[i];
      if (node->bond < bond)
        g_ptr_array_add(queue, node);
      node->bond = MAX(node->bond, node->is_shared ? INVOLVED : bond);
    }
    g_hash_table_remove(lists, key);
  }
}

static void spread(const Graph *graph) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  FOR_EACH (Node *, node, graph->nodes) {
    list_under(graph->users, node->words, node);
    list_under(graph->definers, node->names, node);
    if (node->bond != APART)
      g_ptr_array_add(queue, node);
  }
  FOR_EACH (const Node *, node, queue) {
    draw_in(graph->definers, node->words, NEEDED, queue);
    if (node->bond == INVOLVED)
      draw_in(graph->users, node->names, INVOLVED, queue);
  }
}

static bool can_be_pasted(const char *name, GHashTable *words) {
  bool has_start = false;
  bool has_end = g_ascii_isdigit(name[strlen(name) - 1]);
  for (size_t cut = 1; name[cut]; cut++) {
    g_autofree char *start = g_strndup(name, cut);
    has_start |= g_hash_table_contains(words, start);
    has_end |= g_hash_table_contains(words, name + cut);
  }
  return has_start && has_end;
}

/* The words of every node that has ##, or uses a macro that does at any depth. */
static GHashTable *find_pasted_words(const Graph *graph) {
  GHashTable *words = string_set_new();
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  FOR_EACH (Node *, node, graph->nodes)
    if (node->pastes)
      g_ptr_array_add(queue, node);
  FOR_EACH (const Node *, node, queue) {
    string_set_merge(words, node->words);
    g_autoptr(GPtrArray) names = string_set_sorted(node->names);
    FOR_EACH (const char *, name, names) {
      const GPtrArray *users = node->source ? NULL : g_hash_table_lookup(graph->users, name);
      for (guint i = 0; users && i < users->len; i++) {
        if (!((Node *)users->pdata[i])->pastes)
          g_ptr_array_add(queue, users->pdata[i]);
        ((Node *)users->pdata[i])->pastes = true;
      }
    }
  }
  return words;
}

static bool may_have_hidden_bonds(const Graph *graph) {
  g_autoptr(GHashTable) words = find_pasted_words(graph);
  FOR_EACH (const Node *, node, graph->nodes) {
    if (node->bond == APART)
      continue;
    if (node->pastes)
      return true;
    g_autoptr(GPtrArray) names = string_set_sorted(node->names);
    FOR_EACH (const char *, name, names)
      if (node->bond == INVOLVED && can_be_pasted(name, words))
        return true;
  }
  return false;
}

static GHashTable *lists_new(GDestroyNotify free_key) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, free_key,
                               (GDestroyNotify)g_ptr_array_unref);
}

void connected_find(const Subject *subject, Side side, const GPtrArray *sources,
                    GHashTable *connected) {
  g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
  g_autoptr(GHashTable) pieces = lists_new(g_free);
  g_autoptr(GHashTable) users = lists_new(NULL);
  g_autoptr(GHashTable) definers = lists_new(NULL);
  const Graph graph = {subject->revisions[side], nodes, pieces, users, definers};
  FOR_EACH (const Unit *, unit, sources)
    add_source(&graph, subject, unit);
  spread(&graph);
  const bool takes_all = may_have_hidden_bonds(&graph);
  FOR_EACH (const Node *, node, nodes)
    if (node->source && (takes_all || node->bond != APART))
      string_set_add(connected, node->source);
}
