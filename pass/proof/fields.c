#include "fields.h"

#include "graph.h"
#include "meanings.h"
#include "types/type_builder.h"

#include <string.h>

struct source_type resolve_type(LLVMMetadataRef type) {
  const char *name = "";
  for (; type; type = bridge_describe(type).type) {
    struct debug_node about = bridge_describe(type);
    if (about.tag == DW_TAG_typedef) {
      name = about.name;
    } else if (about.tag != DW_TAG_const_type && about.tag != DW_TAG_restrict_type &&
               about.tag != DW_TAG_volatile_type) {
      about.name = *about.name ? about.name : name;
      return (struct source_type){type, about};
    }
  }
  return (struct source_type){.about.name = ""};
}

static void note_struct(LLVMMetadataRef node, void *by_name) {
  const struct source_type type = resolve_type(node);
  if (type.about.tag != DW_TAG_structure_type || type.about.is_declaration || !*type.about.name)
    return;
  if (!g_hash_table_contains(by_name, type.about.name))
    g_hash_table_insert(by_name, (char *)type.about.name, g_ptr_array_new());
  GPtrArray *definitions = g_hash_table_lookup(by_name, type.about.name);
  if (!g_ptr_array_find(definitions, type.node, NULL))
    g_ptr_array_add(definitions, type.node);
}

/* Copies of one definition, as when a test includes the source, in a file that is no header. */
static bool is_one_private_struct(const GPtrArray *definitions) {
  const struct debug_node first = bridge_describe(definitions->pdata[0]);
  FOR_EACH (LLVMMetadataRef, other, definitions)
    if (!mean_the_same(definitions->pdata[0], other))
      return false;
  return !is_header(first.file) && !g_path_is_absolute(first.file);
}

static bool is_reordered(const GPtrArray *old, const GPtrArray *new) {
  const struct debug_node before = bridge_describe(old->pdata[0]);
  const struct debug_node now = bridge_describe(new->pdata[0]);
  if (before.bits != now.bits || before.element_count != now.element_count)
    return false;
  bool has_moved = false;
  for (unsigned i = 0; i < now.element_count; i++) {
    const struct debug_node field = bridge_describe(bridge_element(new->pdata[0], i));
    LLVMMetadataRef namesake = *field.name ? element_named(old->pdata[0], field.name) : NULL;
    if (!namesake || field.tag != DW_TAG_member || field.is_bit_field || field.bits == 0 ||
        bridge_describe(namesake).is_bit_field)
      return false;
    has_moved |= bridge_describe(namesake).bit_offset != field.bit_offset;
  }
  return has_moved && is_one_private_struct(old) && is_one_private_struct(new);
}

/* The sanitizer expects of a field the alignment that its offset gives it. That follows from the
 * alignment of the struct, which it checks too. */
static void drop_checks_of_alignment(LLVMValueRef address) {
  FOR_EACH_USE (use, address) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAGetElementPtrInst(user) || (LLVMIsAPtrToIntInst(user) && is_of_sanitizer(user)))
      drop_checks_of_alignment(user);
    else if (LLVMGetInstructionOpcode(user) == LLVMAnd &&
             LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
      LLVMSetOperand(user, 1, LLVMConstNull(LLVMTypeOf(user)));
  }
}

static void move_back(const struct field_access *access, LLVMMetadataRef old_struct) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(access->instruction));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMValueRef offset =
      LLVMConstInt(LLVMInt64TypeInContext(context),
                   bridge_describe(element_named(old_struct, access->field)).bit_offset / 8, false);
  drop_checks_of_alignment(access->instruction);
  LLVMPositionBuilderBefore(builder, access->instruction);
  LLVMReplaceAllUsesWith(access->instruction,
                         LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context),
                                       LLVMGetOperand(access->instruction, 0), &offset, 1, ""));
  LLVMInstructionEraseFromParent(access->instruction);
  LLVMDisposeBuilder(builder);
}

static void move_all_back(const GPtrArray *units, GHashTable *names,
                          GHashTable *const structs[TC_SIDES], GHashTable *altered) {
  g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(struct field_access));
  if (g_hash_table_size(names) == 0 || !is_blind_to_order(units, names, accesses))
    return;
  for (guint i = 0; i < accesses->len; i++) {
    const struct field_access *access = &g_array_index(accesses, struct field_access, i);
    const GPtrArray *old = g_hash_table_lookup(structs[TC_OLD], access->owner);
    if (!g_hash_table_contains(names, access->owner))
      continue;
    move_back(access, old->pdata[0]);
    g_hash_table_add(altered, (void *)access->function);
  }
  g_autoptr(GList) all = g_hash_table_get_keys(names);
  for (const GList *name = all; name; name = name->next)
    for (int side = 0; side < TC_SIDES; side++)
      FOR_EACH (LLVMMetadataRef, node, (GPtrArray *)g_hash_table_lookup(structs[side], name->data))
        compare_fields_by_name(node);
}

void undo_reordering(const GPtrArray *units, GHashTable *altered) {
  GHashTable *structs[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    structs[side] =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (const struct unit *, unit, units)
    bridge_each_type(unit->module, note_struct, structs[unit->side]);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  GHashTableIter members;
  g_hash_table_iter_init(&members, structs[TC_NEW]);
  for (void *name, *new; g_hash_table_iter_next(&members, &name, &new);)
    if (g_hash_table_contains(structs[TC_OLD], name) &&
        is_reordered(g_hash_table_lookup(structs[TC_OLD], name), new))
      g_hash_table_add(names, name);
  move_all_back(units, names, structs, altered);
  for (int side = 0; side < TC_SIDES; side++)
    g_hash_table_unref(structs[side]);
}
