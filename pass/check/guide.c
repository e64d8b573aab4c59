/* Builds the graph of the paths that lead to the probes, and makes the code count how often it
 * passes each waypoint. worker/guide.h defines places, waypoints and sequels. */
#include "guide.h"

#include "lines/lines.h"

/* If there are more, those nearest to a probe are kept. */
enum { MOST_WAYPOINTS = 8192 };
enum { MOST_SEQUELS = 256, DECISIONS_TO_A_SEQUEL = 3 };

struct place {
  LLVMBasicBlockRef block; /* NULL for a probe, and for a call through a pointer */
  GPtrArray *ways_in;
  GPtrArray *choices; /* the waypoints of the decisions that come next */
  uint32_t number;    /* one more than its index; 0 unless it is kept */
};

struct map {
  struct check *check;
  LLVMValueRef probes;
  GPtrArray *probe_places;
  GHashTable *places;      /* by block; calls through pointers by the type of function */
  GHashTable *definitions; /* from a function or its declaration to the symbol that defines it */
  GHashTable *enabled;     /* the result of find_enabled_blocks */
  size_t sequel_count;
};

static struct place *place_new(LLVMBasicBlockRef block) {
  struct place *place = g_new(struct place, 1);
  *place = (struct place){block, g_ptr_array_new(), g_ptr_array_new(), 0};
  return place;
}

static void place_free(void *place) {
  g_ptr_array_unref(((struct place *)place)->ways_in);
  g_ptr_array_unref(((struct place *)place)->choices);
  g_free(place);
}

static struct place *place_at(const struct map *map, void *key, LLVMBasicBlockRef block) {
  if (!g_hash_table_contains(map->places, key))
    g_hash_table_insert(map->places, key, place_new(block));
  return g_hash_table_lookup(map->places, key);
}

static struct place *waypoint_at(const struct map *map, LLVMBasicBlockRef block) {
  return place_at(map, block, block);
}

static struct place *entry_of(const struct map *map, const struct symbol *function) {
  return waypoint_at(map, LLVMGetEntryBasicBlock(function->value));
}

static void add_way(struct place *from, const struct place *to) {
  if (to->ways_in->len == 0 || to->ways_in->pdata[to->ways_in->len - 1] != from)
    g_ptr_array_add(to->ways_in, from);
}

/* Of the old side only changed functions are mapped, as the rest has the same paths as the new
 * side. */
static bool is_mapped(const struct symbol *symbol) {
  return symbol && symbol->is_function && symbol->is_wanted && symbol->value &&
         !LLVMIsDeclaration(symbol->value) && (symbol->unit->side == TC_NEW || is_new_code(symbol));
}

static void follow_instruction(const struct map *map, struct place *from, LLVMValueRef at) {
  int64_t offset = 0;
  if (LLVMIsAStoreInst(at) && LLVMIsAConstant(LLVMGetOperand(at, 1)) &&
      bridge_strip_offset(LLVMGetOperand(at, 1), map->check->twin.ir.module, &offset) ==
          map->probes)
    add_way(from, map->probe_places->pdata[offset]);
  const GPtrArray *enabled = g_hash_table_lookup(map->enabled, at);
  for (guint i = 0; enabled && i < enabled->len; i++)
    add_way(from, waypoint_at(map, enabled->pdata[i]));
  const struct symbol *handler =
      LLVMIsAStoreInst(at) ? g_hash_table_lookup(map->definitions, LLVMGetOperand(at, 0)) : NULL;
  if (handler && is_mapped(handler))
    add_way(from, entry_of(map, handler));
  if (!ir_is_call(at))
    return;
  const struct symbol *callee = g_hash_table_lookup(map->definitions, LLVMGetCalledValue(at));
  if (is_mapped(callee))
    add_way(from, entry_of(map, callee));
  else if (!LLVMIsAConstant(LLVMGetCalledValue(at)))
    add_way(from, place_at(map, LLVMGetCalledFunctionType(at), NULL));
}

/* Goes through the blocks that run after a waypoint with no further decision, and queues the
 * waypoints that it meets. */
static void follow(const struct map *map, LLVMBasicBlockRef start, GPtrArray *waypoints,
                   GHashTable *queued) {
  struct place *from = waypoint_at(map, start);
  g_autoptr(GPtrArray) blocks = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(blocks, start);
  FOR_EACH (LLVMBasicBlockRef, block, blocks) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
      follow_instruction(map, from, at);
    LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
    bool decides = LLVMGetNumSuccessors(last) > 1 && !ir_is_call(last) && !is_sanitizer_check(last);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
      LLVMBasicBlockRef next = LLVMGetSuccessor(last, i);
      if (decides) {
        add_way(from, waypoint_at(map, next));
        g_ptr_array_add(from->choices, waypoint_at(map, next));
      }
      if (decides && g_hash_table_add(queued, next))
        g_ptr_array_add(waypoints, next);
      if (!decides && g_hash_table_add(seen, next))
        g_ptr_array_add(blocks, next);
    }
  }
}

static void map_function(const struct map *map, const struct symbol *function) {
  g_autoptr(GPtrArray) waypoints = g_ptr_array_new();
  g_autoptr(GHashTable) queued = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(waypoints, LLVMGetEntryBasicBlock(function->value));
  FOR_EACH (LLVMBasicBlockRef, start, waypoints)
    follow(map, start, waypoints, queued);
  if (function->unit->side == TC_OLD && is_mapped(function->counterpart))
    add_way(entry_of(map, function->counterpart), entry_of(map, function));
  if (function->is_address_taken)
    add_way(place_at(map, LLVMGlobalGetValueType(function->value), NULL), entry_of(map, function));
}

static void keep(GPtrArray *kept, struct place *place) {
  g_ptr_array_add(kept, place);
  place->number = kept->len;
}

/* Keeps the sequels: the waypoints up to a few decisions after a changed line. They let the search
 * try each outcome of a changed condition, and not just run it once. */
static void keep_sequels(struct map *map, GPtrArray *kept) {
  g_autoptr(GPtrArray) starts = g_ptr_array_new();
  FOR_EACH (const struct stretch *, stretch, map->check->twin.stretches)
    if (stretch->is_changed)
      g_ptr_array_extend(starts, ((struct place *)kept->pdata[stretch_index])->ways_in, NULL, NULL);
  for (guint step = 0, next = 0; step < DECISIONS_TO_A_SEQUEL; step++) {
    for (const guint end = starts->len; next < end; next++) {
      FOR_EACH (struct place *, choice, ((struct place *)starts->pdata[next])->choices) {
        if (choice->number || map->sequel_count == MOST_SEQUELS)
          continue;
        keep(kept, choice);
        map->sequel_count++;
        g_ptr_array_add(starts, choice);
      }
    }
  }
}

/* The probes, the sequels, and then the places that lead to one of those, the nearest first. */
static GPtrArray *keep_nearest(struct map *map) {
  GPtrArray *kept = g_ptr_array_new();
  FOR_EACH (struct place *, probe, map->probe_places)
    keep(kept, probe);
  keep_sequels(map, kept);
  FOR_EACH (const struct place *, place, kept) {
    FOR_EACH (struct place *, earlier, place->ways_in) {
      if (!earlier->number && kept->len < map->probe_places->len + MOST_WAYPOINTS)
        keep(kept, earlier);
    }
  }
  return kept;
}

static GPtrArray *draw_map(struct map *map) {
  FOR_EACH (const struct unit *, unit, map->check->twin.units)
    FOR_EACH (const struct symbol *, symbol, unit->symbols)
      if (symbol->is_function && symbol->value)
        g_hash_table_insert(map->definitions, symbol->value, symbol->definition);
  g_autoptr(GPtrArray) functions = g_ptr_array_new();
  for (int side = 0; side < TC_SIDES && !map->check->is_single; side++)
    FOR_EACH (struct symbol *, symbol, map->check->definitions[side])
      if (is_mapped(symbol))
        g_ptr_array_add(functions, symbol);
  g_autoptr(GHashTable) enabled = map->enabled = find_enabled_blocks(functions, map->definitions);
  FOR_EACH (const struct symbol *, function, functions)
    map_function(map, function);
  return keep_nearest(map);
}

static LLVMValueRef count_passes(struct ir *ir, const GPtrArray *places) {
  LLVMValueRef passes =
      ir_add_private(ir, LLVMConstNull(LLVMArrayType2(ir->i8, places->len + sizeof(uint64_t))),
                     WAYPOINT_COUNTERS, false);
  FOR_EACH (const struct place *, place, places) {
    if (!place->block)
      continue;
    ir_position_before(ir, bridge_first_insertion_point(place->block));
    LLVMValueRef counter = ir_offset(ir, passes, place->number - 1);
    LLVMValueRef before = LLVMBuildLoad2(ir->builder, ir->i8, counter, "");
    LLVMValueRef after = LLVMBuildAdd(ir->builder, before, LLVMConstInt(ir->i8, 1, false), "");
    hide_from_sanitizers(ir, before);
    hide_from_sanitizers(ir, LLVMBuildStore(ir->builder, after, counter));
  }
  return passes;
}

static LLVMValueRef emit_array(struct ir *ir, GArray *array) {
  LLVMValueRef bytes = ir_bytes(ir, array->len ? array->data : "",
                                (size_t)array->len * g_array_get_element_size(array));
  LLVMSetAlignment(bytes, g_array_get_element_size(array));
  return bytes;
}

static void emit_ways(struct ir *ir, const GPtrArray *places, struct ir_record *guide) {
  g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(uint32_t));
  g_autoptr(GArray) ways = g_array_new(false, false, sizeof(uint32_t));
  FOR_EACH (const struct place *, place, places) {
    g_array_append_val(firsts, ways->len);
    FOR_EACH (const struct place *, earlier, place->ways_in)
      if (earlier->number)
        g_array_append_vals(ways, &(uint32_t){earlier->number - 1}, 1);
  }
  g_array_append_val(firsts, ways->len);
  IR_FIELD(*guide, struct tc_guide, first_way_in) = emit_array(ir, firsts);
  IR_FIELD(*guide, struct tc_guide, ways_in) = emit_array(ir, ways);
}

LLVMValueRef add_guide(struct check *check, LLVMValueRef probes, uint64_t probe_count) {
  struct ir *ir = &check->twin.ir;
  g_autoptr(GPtrArray) probe_places = g_ptr_array_new_with_free_func(place_free);
  g_autoptr(GHashTable) all = g_hash_table_new_full(NULL, NULL, NULL, place_free);
  g_autoptr(GHashTable) definitions = g_hash_table_new(NULL, NULL);
  while (probe_places->len < probe_count)
    g_ptr_array_add(probe_places, place_new(NULL));
  struct map map = {check, probes, probe_places, all, definitions, NULL, 0};
  g_autoptr(GPtrArray) places = draw_map(&map);
  g_autoptr(GArray) keywords = collect_keywords(check);
  g_autoptr(GArray) limits = collect_limits(check);
  struct ir_record guide = {0};
  IR_FIELD(guide, struct tc_guide, place_count) = ir_number(ir, places->len);
  IR_FIELD(guide, struct tc_guide, sequel_count) = ir_number(ir, map.sequel_count);
  IR_FIELD(guide, struct tc_guide, passes) = count_passes(ir, places);
  emit_ways(ir, places, &guide);
  IR_FIELD(guide, struct tc_guide, keywords) = emit_array(ir, keywords);
  IR_FIELD(guide, struct tc_guide, limits) = emit_array(ir, limits);
  IR_FIELD(guide, struct tc_guide, limit_count) = ir_number(ir, limits->len);
  return ir_add_private(ir, ir_record_value(ir, &guide, sizeof(struct tc_guide)), "twincall.guide",
                        true);
}
