#include "meanings.h"

#include "terms.h"
#include "types/type_builder.h"

#include <string.h>

static bool changes_no_meaning(unsigned tag) {
  return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_restrict_type;
}

static LLVMMetadataRef underlying(LLVMMetadataRef type) {
  while (type && changes_no_meaning(bridge_describe(type).tag))
    type = bridge_describe(type).type;
  return type;
}

LLVMMetadataRef element_named(LLVMMetadataRef type, const char *name) {
  for (unsigned i = 0; i < bridge_describe(type).element_count; i++)
    if (bridge_element(type, i) && strcmp(bridge_describe(bridge_element(type, i)).name, name) == 0)
      return bridge_element(type, i);
  return NULL;
}

static GHashTable *unordered;

void compare_fields_by_name(LLVMMetadataRef type) {
  if (!unordered)
    unordered = g_hash_table_new(NULL, NULL);
  g_hash_table_add(unordered, type);
}

static bool is_same_type(LLVMMetadataRef old, LLVMMetadataRef new, GHashTable *assumed);

static bool have_same_fields(LLVMMetadataRef old, LLVMMetadataRef new, GHashTable *assumed) {
  for (unsigned i = 0; i < bridge_describe(old).element_count; i++) {
    const struct debug_node before = bridge_describe(bridge_element(old, i));
    LLVMMetadataRef now = element_named(new, before.name);
    if (!now || !is_same_type(before.type, bridge_describe(now).type, assumed))
      return false;
  }
  return true;
}

/* A field may get a new name, but not that of another. */
static bool have_same_elements(LLVMMetadataRef old, LLVMMetadataRef new, GHashTable *assumed) {
  for (unsigned i = 0; i < bridge_describe(old).element_count; i++) {
    LLVMMetadataRef before = bridge_element(old, i);
    LLVMMetadataRef now = bridge_element(new, i);
    if (!is_same_type(before, now, assumed))
      return false;
    if (before && bridge_describe(before).tag == DW_TAG_member &&
        strcmp(bridge_describe(before).name, bridge_describe(now).name) != 0 &&
        (element_named(new, bridge_describe(before).name) ||
         element_named(old, bridge_describe(now).name)))
      return false;
  }
  return true;
}

/* `assumed` has the pairs that are being compared, or were. Enumerators are compared elsewhere. */
static bool is_same_type(LLVMMetadataRef old, LLVMMetadataRef new, GHashTable *assumed) {
  old = underlying(old);
  new = underlying(new);
  if (!old || !new || old == new)
    return old == new;
  const struct debug_node a = bridge_describe(old);
  const struct debug_node b = bridge_describe(new);
  if (a.tag != b.tag)
    return false;
  if (a.is_declaration || b.is_declaration)
    return strcmp(a.name, b.name) == 0;
  if (!g_hash_table_add(assumed, g_strdup_printf("%p %p", (void *)old, (void *)new)))
    return true;
  if (a.bits != b.bits || a.bit_offset != b.bit_offset || a.encoding != b.encoding ||
      a.value != b.value || !is_same_type(a.type, b.type, assumed))
    return false;
  if (a.tag == DW_TAG_enumeration_type)
    return strcmp(a.name, b.name) == 0;
  const bool is_by_name =
      unordered && g_hash_table_contains(unordered, old) && g_hash_table_contains(unordered, new);
  return a.element_count == b.element_count &&
         (is_by_name ? have_same_fields : have_same_elements)(old, new, assumed);
}

bool mean_the_same(LLVMMetadataRef a, LLVMMetadataRef b) {
  g_autoptr(GHashTable) assumed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return is_same_type(a, b, assumed);
}

static void add_definition(GHashTable *definitions, LLVMMetadataRef node) {
  const struct debug_node about = bridge_describe(node);
  char *key = g_strdup_printf("%u %s", about.tag, about.name);
  GPtrArray *known = g_hash_table_lookup(definitions, key);
  known = known ? g_ptr_array_ref(known) : g_ptr_array_new();
  g_hash_table_insert(definitions, key, known);
  FOR_EACH (LLVMMetadataRef, other, known)
    if (mean_the_same(other, node))
      return;
  g_ptr_array_add(known, node);
}

static void note_type(LLVMMetadataRef type, void *definitions) {
  const struct debug_node about = bridge_describe(type);
  const bool is_record = about.tag == DW_TAG_structure_type || about.tag == DW_TAG_union_type ||
                         about.tag == DW_TAG_class_type;
  if (g_path_is_absolute(about.file))
    return;
  for (unsigned i = 0; about.tag == DW_TAG_enumeration_type && i < about.element_count; i++)
    add_definition(definitions, bridge_element(type, i));
  if (*about.name && !about.is_declaration && (is_record || about.tag == DW_TAG_typedef))
    add_definition(definitions, type);
}

static bool has_match_for_each(const GPtrArray *some, const GPtrArray *others) {
  FOR_EACH (LLVMMetadataRef, one, some) {
    bool has_match = false;
    FOR_EACH (LLVMMetadataRef, other, others)
      has_match = has_match || mean_the_same(one, other);
    if (!has_match)
      return false;
  }
  return true;
}

const char *find_redefined_name(const GPtrArray *units) {
  GHashTable *definitions[TC_SIDES];
  for (int side = 0; side < TC_SIDES; side++)
    definitions[side] =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  FOR_EACH (const struct unit *, unit, units)
    bridge_each_type(unit->module, note_type, definitions[unit->side]);
  const char *name = NULL;
  GHashTableIter members;
  g_hash_table_iter_init(&members, definitions[TC_OLD]);
  for (void *key, *old; !name && g_hash_table_iter_next(&members, &key, &old);) {
    const GPtrArray *new = g_hash_table_lookup(definitions[TC_NEW], key);
    if (new && !(has_match_for_each(old, new) && has_match_for_each(new, old)))
      name = bridge_describe(new->pdata[0]).name;
  }
  for (int side = 0; side < TC_SIDES; side++)
    g_hash_table_unref(definitions[side]);
  return name;
}

static LLVMAttributeRef attribute_of(LLVMValueRef holder, LLVMAttributeIndex index,
                                     const char *name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return LLVMIsAFunction(holder) ? LLVMGetEnumAttributeAtIndex(holder, index, kind)
                                 : LLVMGetCallSiteEnumAttribute(holder, index, kind);
}

/* Those that say how values are passed, or promise something to the compiler. */
static void describe_attributes(GString *text, LLVMValueRef holder, unsigned parameters,
                                LLVMTargetDataRef layout) {
  static const char *const names[] = {"byval",           "sret",    "signext",  "zeroext",
                                      "inreg",           "noalias", "nonnull",  "align",
                                      "dereferenceable", "memory",  "noreturn", "allocsize"};
  for (int index = -1; index <= (int)parameters; index++) {
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
      LLVMAttributeRef found = attribute_of(holder, (LLVMAttributeIndex)index, names[i]);
      if (found)
        g_string_append_printf(
            text, " %d:%s=%" G_GUINT64_FORMAT, index, names[i],
            LLVMIsTypeAttribute(found)
                ? (uint64_t)LLVMABISizeOfType(layout, LLVMGetTypeAttributeValue(found))
                : LLVMGetEnumAttributeValue(found));
    }
  }
}

static char *describe_head(const struct symbol *function) {
  LLVMValueRef code = function->value;
  GString *text = g_string_new(ir_string_attribute(code, "target-features"));
  g_string_append_printf(text, " %u %" G_GUINT64_FORMAT, LLVMGetFunctionCallConv(code),
                         shape_of_type(LLVMGlobalGetValueType(code)));
  describe_attributes(text, code, LLVMCountParams(code),
                      LLVMGetModuleDataLayout(function->unit->module));
  return g_string_free(text, false);
}

static void note_parameter(LLVMMetadataRef variable, LLVMValueRef address, void *positions) {
  (void)address;
  const struct debug_node about = bridge_describe(variable);
  if (about.value > 0)
    g_hash_table_insert(positions, (char *)about.name, GSIZE_TO_POINTER(about.value));
}

/* Callers go by the names, so `(to, from)` is not `(from, to)` even if the code is the same. */
static bool moves_a_parameter(LLVMValueRef one, LLVMValueRef other) {
  g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) now = g_hash_table_new(g_str_hash, g_str_equal);
  bridge_each_local(one, note_parameter, before);
  bridge_each_local(other, note_parameter, now);
  GHashTableIter members;
  g_hash_table_iter_init(&members, before);
  for (void *name, *position; g_hash_table_iter_next(&members, &name, &position);)
    if (g_hash_table_contains(now, name) && g_hash_table_lookup(now, name) != position)
      return true;
  return false;
}

static LLVMMetadataRef source_type_of(const struct symbol *symbol) {
  LLVMMetadataRef source =
      symbol->is_function ? LLVMGetSubprogram(symbol->value) : bridge_variable_of(symbol->value);
  return source ? bridge_describe(source).type : NULL;
}

bool stands_for_counterpart(const struct symbol *symbol) {
  const struct symbol *other = symbol->counterpart;
  if (!other || symbol->is_retyped || other->is_retyped ||
      symbol->is_replaceable != other->is_replaceable ||
      !mean_the_same(source_type_of(symbol), source_type_of(other)))
    return false;
  if (!symbol->is_function)
    return !symbol->is_changed && symbol->is_thread_local == other->is_thread_local &&
           symbol->is_constant == other->is_constant &&
           LLVMGetAlignment(symbol->value) == LLVMGetAlignment(other->value) &&
           shape_of_type(LLVMGlobalGetValueType(symbol->value)) ==
               shape_of_type(LLVMGlobalGetValueType(other->value));
  g_autofree char *head = describe_head(symbol);
  g_autofree char *other_head = describe_head(other);
  return strcmp(head, other_head) == 0 && !moves_a_parameter(symbol->value, other->value);
}

static bool is_comparable_intrinsic(const char *name) {
  static const char *const prefixes[] = {"llvm.lifetime.", "llvm.memcpy.", "llvm.memmove.",
                                         "llvm.memset.",   "llvm.va_",     "llvm.trap",
                                         "llvm.prefetch."};
  for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return true;
  return false;
}

static void describe_call(GString *text, LLVMValueRef call, LLVMTargetDataRef layout) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (attribute_of(call, LLVMAttributeFunctionIndex, "returns_twice") ||
      (LLVMIsAFunction(callee) &&
       attribute_of(callee, LLVMAttributeFunctionIndex, "returns_twice")) ||
      (LLVMIsAIntrinsicInst(call) && !is_comparable_intrinsic(ir_name(callee))))
    give_up("it calls %s", ir_name(callee));
  g_string_append_printf(text, " %u %" G_GUINT64_FORMAT, LLVMGetInstructionCallConv(call),
                         shape_of_type(LLVMGetCalledFunctionType(call)));
  describe_attributes(text, call, LLVMGetNumArgOperands(call), layout);
}

char *describe_event(LLVMValueRef event, LLVMTargetDataRef layout) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%d %" G_GUINT64_FORMAT, LLVMGetInstructionOpcode(event),
                  shape_of_type(LLVMTypeOf(event)));
  for (int i = 0; i < LLVMGetNumOperands(event); i++)
    g_string_append_printf(text, " %" G_GUINT64_FORMAT,
                           shape_of_type(LLVMTypeOf(LLVMGetOperand(event, i))));
  if (LLVMIsACallInst(event))
    describe_call(text, event, layout);
  else if (LLVMIsAAtomicCmpXchgInst(event))
    g_string_append_printf(text, " %d %d %d", LLVMGetCmpXchgSuccessOrdering(event),
                           LLVMGetCmpXchgFailureOrdering(event), LLVMGetWeak(event));
  else
    g_string_append_printf(text, " %d %d", LLVMGetOrdering(event),
                           LLVMIsAAtomicRMWInst(event) ? (int)LLVMGetAtomicRMWBinOp(event) : 0);
  if (!LLVMIsACallInst(event))
    g_string_append_printf(text, " %d %d", LLVMIsAtomicSingleThread(event),
                           !LLVMIsAFenceInst(event) && LLVMGetVolatile(event));
  return g_string_free(text, false);
}
