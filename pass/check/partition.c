/* Divides a worker so that an edit changes few of the parts. */
#include "parts.h"

#include "guide.h"

#include <string.h>

enum { USUAL_SIZE = 12000 }; /* in instructions */

/* True of the data of each UBSan check, for example. Such a variable goes in its function's
 * part. */
static bool has_one_user(LLVMValueRef variable) {
  LLVMUseRef use = LLVMGetFirstUse(variable);
  return use && !LLVMGetNextUse(use) && LLVMIsAInstruction(LLVMGetUser(use));
}

static void digest_constant(GChecksum *sum, LLVMValueRef constant, bool follows_variables) {
  size_t size = 0;
  if (LLVMIsAGlobalValue(constant)) {
    if (follows_variables && LLVMIsAGlobalVariable(constant) && LLVMGetInitializer(constant))
      digest_constant(sum, LLVMGetInitializer(constant), false);
  } else if (LLVMIsAConstantDataSequential(constant) && LLVMIsConstantString(constant)) {
    const char *text = LLVMGetAsString(constant, &size);
    g_checksum_update(sum, (const guchar *)text, (gssize)size);
  } else {
    for (int i = 0; i < LLVMGetNumOperands(constant); i++)
      digest_constant(sum, LLVMGetOperand(constant, i), follows_variables);
  }
}

static bool has_project_name(const char *name) {
  return g_str_has_prefix(name, "twincall.new") || g_str_has_prefix(name, "twincall.old");
}

/* LLVM makes names unique with a module-wide counter, as in ".str.123", which any edit can shift.
 * Replaces that number with a hash of the contents. */
static void name_by_contents(LLVMValueRef global, GHashTable *counts) {
  const char *name = ir_name(global);
  size_t stem = strlen(name);
  while (stem > 0 && strchr(".0123456789", name[stem - 1]))
    stem--;
  if (has_project_name(name) || (*name && !name[stem]))
    return;
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  if (LLVMIsAGlobalVariable(global))
    digest_constant(sum, LLVMGetInitializer(global), true);
  char *key = g_strdup_printf("%.*s.twincall.%.8s", (int)stem, name, g_checksum_get_string(sum));
  const unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
  g_autofree char *lasting = g_strdup_printf("%s.%u", key, count);
  g_hash_table_replace(counts, key, GUINT_TO_POINTER(count + 1));
  ir_rename(global, lasting);
}

static void share(LLVMValueRef global, GHashTable *counts) {
  if (!ir_is_local(global))
    return;
  name_by_contents(global, counts);
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static bool has_label_addresses(LLVMValueRef function) {
  FOR_EACH_BLOCK (block, function)
    if (bridge_is_address_taken(block))
      return true;
  return false;
}

static void add_users(GHashTable *functions, LLVMValueRef constant) {
  FOR_EACH_USE (use, constant) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAInstruction(user))
      g_hash_table_add(functions, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
    else if (LLVMIsAConstantExpr(user))
      add_users(functions, user);
  }
}

/* The waypoint counters get other offsets with each patch. Makes the function load its offsets from
 * a table, so that its code stays the same and its object file can be reused. */
static void look_up_counters(struct ir *ir, LLVMValueRef function, LLVMValueRef counters) {
  g_autofree char *name = g_strconcat(ir_name(function), ".counters", NULL);
  LLVMValueRef stand_in = LLVMAddGlobal(ir->module, ir->i8, "");
  g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(int64_t));
  g_autoptr(GPtrArray) instructions = ir_instructions(function);
  LLVMValueRef latest = NULL; /* a load, whose store follows */
  FOR_EACH (LLVMValueRef, at, instructions) {
    const int place = LLVMIsAStoreInst(at) != NULL;
    int64_t offset = 0;
    if ((!place && !LLVMIsALoadInst(at)) || !LLVMIsAConstant(LLVMGetOperand(at, place)) ||
        bridge_strip_offset(LLVMGetOperand(at, place), ir->module, &offset) != counters)
      continue;
    if (!place) {
      ir_position_before(ir, at);
      LLVMValueRef found = load_state(ir, stand_in, ir->i64, offsets->len * sizeof offset);
      latest = LLVMBuildGEP2(ir->builder, ir->i8, counters, &found, 1, "");
      g_array_append_val(offsets, offset);
    }
    LLVMSetOperand(at, place, latest);
  }
  LLVMValueRef table = ir_bytes(ir, offsets->data, offsets->len * sizeof(int64_t));
  ir_rename(table, name);
  LLVMSetLinkage(table, LLVMExternalLinkage);
  LLVMSetVisibility(table, LLVMHiddenVisibility);
  LLVMReplaceAllUsesWith(stand_in, table);
  LLVMDeleteGlobal(stand_in);
}

struct member {
  LLVMValueRef function;
  bool leads_to_change; /* it has waypoint counters, which vary from patch to patch */
  const char *side;
  struct debug_node source;
};

/* Orders by file and line. An edit shifts only the lines after it, so the parts that hold the
 * earlier functions stay the same. */
static int compare_members(const void *a, const void *b) {
  const struct member *first = a;
  const struct member *second = b;
  int order = first->leads_to_change - second->leads_to_change;
  order = order ? order : strcmp(first->side, second->side);
  order = order ? order : g_strcmp0(first->source.file, second->source.file);
  return order ? order : (int)first->source.line - (int)second->source.line;
}

static struct part *add_part(GPtrArray *parts) {
  struct part *part = g_new(struct part, 1);
  *part = (struct part){g_ptr_array_new(), 0};
  g_ptr_array_add(parts, part);
  return part;
}

static void part_free(void *part) {
  g_ptr_array_unref(((struct part *)part)->members);
  g_free(part);
}

/* A function ends its part depending on a hash of its name and on its size, so an edit elsewhere
 * does not move that boundary. Parts average about USUAL_SIZE. */
static void add_parts_of_code(GArray *members, GPtrArray *parts) {
  g_array_sort(members, compare_members);
  struct part *part = NULL;
  for (guint i = 0; i < members->len; i++) {
    const struct member *member = &g_array_index(members, struct member, i);
    if (!part || member->leads_to_change != member[-1].leads_to_change ||
        strcmp(member->side, member[-1].side) != 0)
      part = add_part(parts);
    const size_t size = bridge_count_instructions(member->function);
    g_ptr_array_add(part->members, member->function);
    part->size += size;
    if (g_str_hash(ir_name(member->function)) * 2654435761U % USUAL_SIZE < size)
      part = NULL;
  }
}

/* The first part holds the shared variables. It also holds the functions that take label addresses
 * (&&label), since a variable may refer to those labels. */
GPtrArray *partition(struct ir *ir) {
  LLVMModuleRef module = ir->module;
  GPtrArray *parts = g_ptr_array_new_with_free_func(part_free);
  struct part *data = add_part(parts);
  data->size = G_MAXSIZE;
  g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) counting = g_hash_table_new(NULL, NULL);
  LLVMValueRef counters = LLVMGetNamedGlobal(module, WAYPOINT_COUNTERS);
  add_users(counting, counters);
  FOR_EACH_FUNCTION (function, module)
    if (g_hash_table_contains(counting, function))
      look_up_counters(ir, function, counters);
  FOR_EACH_GLOBAL (variable, module) {
    if (LLVMIsDeclaration(variable) ||
        (ir_is_local(variable) && (!LLVMGetFirstUse(variable) || has_one_user(variable))))
      continue;
    share(variable, counts);
    g_ptr_array_add(data->members, variable);
  }
  g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member));
  FOR_EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function))
      continue;
    share(function, counts);
    struct member member = {function,
                            g_hash_table_contains(counting, function),
                            ir_string_attribute(function, CLONE_ATTRIBUTE),
                            {0}};
    if (LLVMGetSubprogram(function))
      member.source = bridge_describe(LLVMGetSubprogram(function));
    if (has_label_addresses(function))
      g_ptr_array_insert(data->members, 0, function);
    else
      g_array_append_val(members, member);
  }
  add_parts_of_code(members, parts);
  return parts;
}
