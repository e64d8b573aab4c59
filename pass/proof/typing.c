/* Follows the source's types through the IR, which has none for pointers. A type is guarded if it
 * holds or leads to a reordered struct. Pointers to such types must never be cast, to or from any
 * other, and the address of a field must not go anywhere: either could depend on the order. */
#include "fields.h"

#include "graph.h"
#include "types/type_builder.h"

#include <string.h>

struct typing {
  GHashTable *names; /* of the guarded structs */
  GArray *accesses;
  const struct symbol *function;
  GHashTable *locals; /* their types, by alloca */
};

/* What a pointer points to. Its node is NULL unless that is guarded, or a part of what is. */
struct target {
  struct source_type type;
  bool is_part;
};

static bool is_record(struct source_type type) {
  return type.about.tag == DW_TAG_structure_type || type.about.tag == DW_TAG_union_type ||
         type.about.tag == DW_TAG_class_type;
}

static bool has_guarded_field(GHashTable *names, struct source_type record);

static bool is_guarded(GHashTable *names, LLVMMetadataRef node) {
  const struct source_type type = resolve_type(node);
  if (is_record(type))
    return *type.about.name ? g_hash_table_contains(names, type.about.name)
                            : has_guarded_field(names, type);
  return type.about.type && is_guarded(names, type.about.type);
}

static bool has_guarded_field(GHashTable *names, struct source_type record) {
  for (unsigned i = 0; i < record.about.element_count; i++)
    if (is_guarded(names, bridge_describe(bridge_element(record.node, i)).type))
      return true;
  return false;
}

static void note_holder(LLVMMetadataRef node, void *names) {
  const struct source_type type = resolve_type(node);
  if (is_record(type) && *type.about.name && has_guarded_field(names, type))
    g_hash_table_add(names, (char *)type.about.name);
}

static struct target object_of(const struct typing *typing, LLVMMetadataRef type) {
  return (struct target){.type = resolve_type(is_guarded(typing->names, type) ? type : NULL)};
}

/* Of a value that has this type. */
static struct target target_of_type(const struct typing *typing, LLVMMetadataRef node) {
  const struct source_type type = resolve_type(node);
  return object_of(typing, type.about.tag == DW_TAG_pointer_type ? type.about.type : NULL);
}

/* The result has the number 0. */
static LLVMMetadataRef part_of_signature(const struct symbol *function, unsigned number) {
  LLVMMetadataRef source = LLVMGetSubprogram(function->value);
  LLVMMetadataRef signature = source ? bridge_describe(source).type : NULL;
  return signature && number < bridge_describe(signature).element_count
             ? bridge_element(signature, number)
             : NULL;
}

static const struct symbol *definition_of(const struct typing *typing, LLVMValueRef value) {
  const struct symbol *used = g_hash_table_lookup(typing->function->unit->by_value, value);
  return used ? used->definition : NULL;
}

static LLVMMetadataRef type_of_variable(const struct symbol *symbol) {
  LLVMMetadataRef source =
      symbol && !symbol->is_function ? bridge_variable_of(symbol->value) : NULL;
  return source ? bridge_describe(source).type : NULL;
}

static LLVMTargetDataRef layout_of(const struct typing *typing) {
  return LLVMGetModuleDataLayout(typing->function->unit->module);
}

/* Clang calls it "struct.NAME", and the reader may add a dot and a number. */
static char *name_of_struct(LLVMTypeRef type) {
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  name = name && g_str_has_prefix(name, "struct.") ? name + strlen("struct.") : ".";
  return g_strndup(name, strcspn(name, "."));
}

static bool is_same_type(const struct typing *typing, LLVMTypeRef type, struct source_type source) {
  const LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (LLVMABISizeOfType(layout_of(typing), type) * 8 != source.about.bits)
    return false;
  if (source.about.tag == DW_TAG_array_type)
    return kind == LLVMArrayTypeKind && source.about.element_count == 1 &&
           is_same_type(typing, LLVMGetElementType(type), resolve_type(source.about.type));
  if (!is_record(source))
    return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind &&
           (kind == LLVMPointerTypeKind) == (source.about.tag == DW_TAG_pointer_type);
  g_autofree char *name = name_of_struct(type);
  return *name && strcmp(name, source.about.name) == 0;
}

static LLVMMetadataRef field_of(const struct typing *typing, LLVMValueRef element,
                                struct source_type owner) {
  const uint64_t offset =
      LLVMOffsetOfElement(layout_of(typing), LLVMGetGEPSourceElementType(element),
                          (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(element, 2)));
  for (unsigned i = 0; i < owner.about.element_count; i++) {
    const struct debug_node field = bridge_describe(bridge_element(owner.node, i));
    if (field.bit_offset == offset * 8 && field.bits > 0 && !field.is_bit_field)
      return bridge_element(owner.node, i);
  }
  return NULL;
}

/* Its node is NULL if the step is not by the type. */
static struct target step(const struct typing *typing, LLVMValueRef element, struct target from) {
  const int operands = LLVMGetNumOperands(element);
  if (!from.type.node || !is_same_type(typing, LLVMGetGEPSourceElementType(element), from.type))
    return (struct target){0};
  if (operands == 2 && !from.is_part)
    return from;
  if (operands != 3 || !LLVMIsNull(LLVMGetOperand(element, 1)))
    return (struct target){0};
  if (!is_record(from.type))
    return (struct target){resolve_type(from.type.about.type), from.is_part};
  LLVMMetadataRef field = field_of(typing, element, from.type);
  return (struct target){resolve_type(field ? bridge_describe(field).type : NULL), true};
}

static struct target target_of(const struct typing *typing, LLVMValueRef value) {
  struct target target = {0};
  if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMPointerTypeKind)
    return target;
  if (LLVMIsAAllocaInst(value))
    return object_of(typing, g_hash_table_lookup(typing->locals, value));
  if (LLVMIsAGlobalVariable(value))
    return object_of(typing, type_of_variable(definition_of(typing, value)));
  if (LLVMIsALoadInst(value))
    return target_of_type(typing, target_of(typing, LLVMGetOperand(value, 0)).type.node);
  if (LLVMIsAGetElementPtrInst(value))
    return step(typing, value, target_of(typing, LLVMGetOperand(value, 0)));
  const struct symbol *callee =
      ir_is_call(value) ? definition_of(typing, LLVMGetCalledValue(value)) : NULL;
  if (callee && callee->is_function)
    return target_of_type(typing, part_of_signature(callee, 0));
  for (unsigned i = 0; LLVMIsAArgument(value) && i < LLVMCountParams(typing->function->value); i++)
    if (LLVMGetParam(typing->function->value, i) == value)
      return target_of_type(typing, part_of_signature(typing->function, i + 1));
  for (unsigned i = 0; LLVMIsAPHINode(value) && !target.type.node && i < LLVMCountIncoming(value);
       i++)
    if (!LLVMIsAPHINode(LLVMGetIncomingValue(value, i)))
      target = target_of(typing, LLVMGetIncomingValue(value, i));
  return target;
}

static bool are_one_type(struct source_type a, struct source_type b) {
  return a.about.tag == b.about.tag &&
         (a.about.tag == DW_TAG_pointer_type
              ? are_one_type(resolve_type(a.about.type), resolve_type(b.about.type))
              : a.node == b.node ||
                    (is_record(a) && *a.about.name && !strcmp(a.about.name, b.about.name)));
}

static bool calls_libc(const struct typing *typing, LLVMValueRef call, const char *name) {
  return strcmp(ir_callee_name(call), name) == 0 &&
         !definition_of(typing, LLVMGetCalledValue(call));
}

static bool flows(const struct typing *typing, LLVMValueRef value, struct target wanted) {
  const struct target target = target_of(typing, value);
  const bool is_fresh =
      (calls_libc(typing, value, "malloc") || calls_libc(typing, value, "calloc")) &&
      !LLVMGetNextUse(LLVMGetFirstUse(value));
  return LLVMIsAConstantPointerNull(value) || is_fresh ||
         (!target.is_part && are_one_type(target.type, wanted.type));
}

static bool is_typed_access(const struct typing *typing, LLVMValueRef pointer, LLVMValueRef value) {
  const struct source_type type = target_of(typing, pointer).type;
  return !type.node || (!is_record(type) && type.about.tag != DW_TAG_array_type &&
                        is_same_type(typing, LLVMTypeOf(value), type));
}

/* Of one whole object, to another of its type unless it holds nothing guarded. */
static bool is_typed_transfer(const struct typing *typing, LLVMValueRef call) {
  struct source_type ends[2];
  for (unsigned i = 0; i < 2; i++) {
    ends[i] = target_of(typing, LLVMGetOperand(call, i)).type;
    if (ends[i].node && ends[i].about.bits != size_of_transfer(call) * 8)
      return false;
    if (ends[i].node && !g_hash_table_contains(typing->names, ends[i].about.name) &&
        !is_guarded(typing->names, ends[i].node))
      ends[i] = resolve_type(NULL);
  }
  return LLVMIsAMemSetInst(call) ? !ends[0].node || LLVMIsNull(LLVMGetOperand(call, 1))
                                 : are_one_type(ends[0], ends[1]);
}

static bool is_typed_call(const struct typing *typing, LLVMValueRef call) {
  const struct symbol *callee = definition_of(typing, LLVMGetCalledValue(call));
  if (is_report(call) || marked_local(call) || calls_libc(typing, call, "free"))
    return true;
  if (size_of_transfer(call))
    return is_typed_transfer(typing, call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (!flows(typing, LLVMGetOperand(call, i),
               target_of_type(typing, callee && callee->is_function
                                          ? part_of_signature(callee, i + 1)
                                          : NULL)))
      return false;
  return true;
}

static bool is_typed_element(const struct typing *typing, LLVMValueRef element) {
  const struct target from = target_of(typing, LLVMGetOperand(element, 0));
  g_autofree char *owner = name_of_struct(LLVMGetGEPSourceElementType(element));
  if (!step(typing, element, from).type.node)
    return !from.type.node && !g_hash_table_contains(typing->names, owner);
  if (is_record(from.type) && LLVMGetNumOperands(element) == 3) {
    const struct field_access access = {typing->function, element, from.type.about.name,
                                        bridge_describe(field_of(typing, element, from.type)).name};
    g_array_append_val(typing->accesses, access);
  }
  return true;
}

static bool is_typed(const struct typing *typing, LLVMValueRef at) {
  if (LLVMIsALoadInst(at))
    return is_typed_access(typing, LLVMGetOperand(at, 0), at);
  if (LLVMIsAStoreInst(at))
    return is_typed_access(typing, LLVMGetOperand(at, 1), LLVMGetOperand(at, 0)) &&
           flows(typing, LLVMGetOperand(at, 0),
                 target_of_type(typing, target_of(typing, LLVMGetOperand(at, 1)).type.node));
  if (LLVMIsAGetElementPtrInst(at))
    return is_typed_element(typing, at);
  if (ir_is_call(at))
    return is_typed_call(typing, at);
  if (LLVMIsAICmpInst(at))
    return LLVMGetICmpPredicate(at) <= LLVMIntNE ||
           !target_of(typing, LLVMGetOperand(at, 0)).is_part;
  const struct target wanted = LLVMIsAReturnInst(at)
                                   ? target_of_type(typing, part_of_signature(typing->function, 0))
                                   : target_of(typing, at);
  for (int i = 0; i < LLVMGetNumOperands(at) && !is_of_sanitizer(at) && !LLVMIsAAllocaInst(at); i++)
    if (!flows(typing, LLVMGetOperand(at, i), wanted))
      return false;
  return true;
}

static void note_local(LLVMMetadataRef variable, LLVMValueRef address, void *locals) {
  g_hash_table_insert(locals, address, bridge_describe(variable).type);
}

/* Each parameter must be one argument, and no guarded struct may travel in registers. */
static bool has_typed_signature(GHashTable *names, const struct symbol *function) {
  LLVMMetadataRef source = LLVMGetSubprogram(function->value);
  LLVMMetadataRef signature = source ? bridge_describe(source).type : NULL;
  const unsigned count = signature ? bridge_describe(signature).element_count : 0;
  bool has_guarded = false;
  bool has_record = false;
  for (unsigned i = 0; i < count; i++) {
    has_guarded |= is_guarded(names, part_of_signature(function, i));
    has_record |= is_record(resolve_type(part_of_signature(function, i)));
  }
  return !has_guarded || (!has_record && !function->is_address_taken &&
                          count == LLVMCountParams(function->value) + 1);
}

static bool is_typed_function(GHashTable *names, const struct symbol *function, GArray *accesses) {
  g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) code = ir_instructions(function->value);
  const struct typing typing = {names, accesses, function, locals};
  bridge_each_local(function->value, note_local, locals);
  FOR_EACH (LLVMValueRef, at, code) { /* clang's own local for the result has no declaration */
    LLVMValueRef result =
        LLVMIsAReturnInst(at) && LLVMGetNumOperands(at) ? LLVMGetOperand(at, 0) : NULL;
    if (LLVMIsALoadInst(result) && !g_hash_table_contains(locals, LLVMGetOperand(result, 0)))
      g_hash_table_insert(locals, LLVMGetOperand(result, 0), part_of_signature(function, 0));
  }
  FOR_EACH (LLVMValueRef, at, code)
    if (!is_typed(&typing, at))
      return false;
  return has_typed_signature(names, function);
}

/* A constant that points into a variable shows no field, so it may only be a pointer itself. */
static bool is_typed_variable(GHashTable *names, const struct symbol *use) {
  LLVMMetadataRef type = type_of_variable(use->definition);
  if (!is_guarded(names, type))
    return true;
  FOR_EACH_USE (at, use->value)
    if (!LLVMIsAInstruction(LLVMGetUser(at)))
      return false;
  return resolve_type(type).about.tag == DW_TAG_pointer_type &&
         LLVMIsNull(LLVMGetInitializer(use->definition->value));
}

bool is_blind_to_order(const GPtrArray *units, GHashTable *names, GArray *accesses) {
  g_autoptr(GHashTable) guarded = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GList) reordered = g_hash_table_get_keys(names);
  for (const GList *name = reordered; name; name = name->next)
    g_hash_table_add(guarded, name->data);
  for (guint known = 0; known < g_hash_table_size(guarded);) {
    known = g_hash_table_size(guarded);
    FOR_EACH (const struct unit *, unit, units)
      if (unit->side == TC_NEW)
        bridge_each_type(unit->module, note_holder, guarded);
  }
  FOR_EACH (const struct unit *, unit, units)
    FOR_EACH (const struct symbol *, symbol, unit->symbols)
      if (unit->side == TC_NEW &&
          !(symbol->is_function
                ? !symbol->is_defined || is_typed_function(guarded, symbol, accesses)
                : is_typed_variable(guarded, symbol)))
        return false;
  return true;
}
