#include "ir.h"

#include <string.h>

struct ir ir_open(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  return (struct ir){
      .module = module,
      .context = context,
      .builder = LLVMCreateBuilderInContext(context),
      .layout = LLVMGetModuleDataLayout(module),
      .nothing = LLVMVoidTypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .pointer = LLVMPointerTypeInContext(context, 0),
      .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
  };
}

void ir_close(struct ir *ir) {
  LLVMDisposeBuilder(ir->builder);
  g_hash_table_unref(ir->strings);
}

static bool has_failed;

bool ir_has_failed(void) {
  return has_failed;
}

void ir_diagnose(LLVMModuleRef module, LLVMValueRef function, LLVMDiagnosticSeverity severity,
                 const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *message = g_strconcat("twincall: ", text, NULL);
  has_failed |= severity == LLVMDSError;
  bridge_diagnose(module, function, severity, message);
}

const char *ir_name(LLVMValueRef value) {
  size_t length;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

void ir_rename(LLVMValueRef value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef ir_named(LLVMModuleRef module, const char *name) {
  LLVMValueRef found = LLVMGetNamedFunction(module, name);
  found = found ? found : LLVMGetNamedGlobal(module, name);
  found = found ? found : LLVMGetNamedGlobalAlias(module, name, strlen(name));
  return found ? found : LLVMGetNamedGlobalIFunc(module, name, strlen(name));
}

bool ir_is_call(LLVMValueRef value) {
  return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value) || LLVMIsACallBrInst(value);
}

const char *ir_callee_name(LLVMValueRef instruction) {
  if (!ir_is_call(instruction) || !LLVMIsAFunction(LLVMGetCalledValue(instruction)))
    return "";
  return ir_name(LLVMGetCalledValue(instruction));
}

bool ir_is_callee_use(LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  return ir_is_call(user) && use == LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1);
}

bool ir_is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

void ir_make_internal(LLVMValueRef global) {
  LLVMSetVisibility(global, LLVMDefaultVisibility);
  LLVMSetLinkage(global, LLVMInternalLinkage);
}

const char *ir_string_in(LLVMValueRef global) {
  LLVMValueRef value = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
  if (!value || !LLVMIsAConstantDataSequential(value) || !LLVMIsConstantString(value))
    return NULL;
  size_t size;
  const char *text = LLVMGetAsString(value, &size);
  return strnlen(text, size) + 1 == size ? text : NULL;
}

GPtrArray *ir_instructions(LLVMValueRef function) {
  GPtrArray *found = g_ptr_array_new();
  FOR_EACH_BLOCK (block, function)
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
      g_ptr_array_add(found, at);
  return found;
}

GPtrArray *ir_calls_to(LLVMValueRef function) {
  GPtrArray *found = g_ptr_array_new();
  if (function)
    FOR_EACH_USE (use, function)
      if (ir_is_callee_use(use))
        g_ptr_array_add(found, LLVMGetUser(use));
  return found;
}

GPtrArray *ir_instructions_using(LLVMValueRef global) {
  GPtrArray *found = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) constants = g_ptr_array_new();
  g_ptr_array_add(constants, global);
  FOR_EACH (LLVMValueRef, constant, constants) {
    FOR_EACH_USE (use, constant) {
      LLVMValueRef user = LLVMGetUser(use);
      if (!LLVMIsAFunction(user) && g_hash_table_add(seen, user))
        g_ptr_array_add(LLVMIsAInstruction(user) ? found : constants, user);
    }
  }
  return found;
}

static unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name)) != NULL;
}

const char *ir_string_attribute(LLVMValueRef function, const char *name) {
  unsigned length;
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
  return attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
}

void ir_add_attribute(LLVMValueRef holder, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(holder));
  LLVMAttributeRef attribute = LLVMCreateEnumAttribute(context, attribute_kind(name), 0);
  if (LLVMIsAFunction(holder))
    LLVMAddAttributeAtIndex(holder, LLVMAttributeFunctionIndex, attribute);
  else
    LLVMAddCallSiteAttribute(holder, LLVMAttributeFunctionIndex, attribute);
}

void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name) {
  if (!attribute_kind(name))
    return; /* this LLVM has no such attribute */
  if (LLVMIsAFunction(holder))
    LLVMRemoveEnumAttributeAtIndex(holder, index, attribute_kind(name));
  else
    LLVMRemoveCallSiteEnumAttribute(holder, index, attribute_kind(name));
}

LLVMValueRef ir_number(const struct ir *ir, uint64_t value) {
  return LLVMConstInt(ir->i64, value, false);
}

LLVMValueRef ir_add_private(struct ir *ir, LLVMValueRef value, const char *name, bool constant) {
  LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);
  LLVMSetInitializer(global, value);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, constant);
  LLVMSetAlignment(global, sizeof(uint64_t));
  return global;
}

LLVMValueRef ir_add_rows(struct ir *ir, const GPtrArray *rows, const char *name, bool constant) {
  LLVMValueRef value =
      LLVMConstStructInContext(ir->context, (LLVMValueRef *)rows->pdata, rows->len, false);
  return ir_add_private(ir, value, name, constant);
}

LLVMValueRef ir_bytes(struct ir *ir, const void *bytes, size_t size) {
  LLVMValueRef value = LLVMConstStringInContext2(ir->context, bytes, size, true);
  return ir_add_private(ir, value, "twincall.data", true);
}

LLVMValueRef ir_string(struct ir *ir, const char *text) {
  if (!text)
    return LLVMConstNull(ir->pointer);
  LLVMValueRef global = g_hash_table_lookup(ir->strings, text);
  if (!global) {
    global = ir_bytes(ir, text, strlen(text) + 1);
    LLVMSetAlignment(global, 1);
    LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
    g_hash_table_insert(ir->strings, g_strdup(text), global);
  }
  return global;
}

LLVMValueRef ir_offset(const struct ir *ir, LLVMValueRef constant, uint64_t bytes) {
  return LLVMConstGEP2(ir->i8, constant, (LLVMValueRef[]){ir_number(ir, bytes)}, 1);
}

LLVMValueRef ir_add_function(struct ir *ir, const char *name, LLVMTypeRef type) {
  LLVMValueRef function = LLVMAddFunction(ir->module, name, type);
  ir_make_internal(function);
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  return function;
}

LLVMValueRef ir_record_value(const struct ir *ir, struct ir_record *record, size_t size) {
  unsigned count = size / sizeof(uint64_t);
  g_assert(count <= IR_RECORD_WORDS);
  for (unsigned i = 0; i < count; i++)
    if (!record->words[i])
      record->words[i] = ir_number(ir, 0);
  return LLVMConstStructInContext(ir->context, record->words, count, false);
}

void ir_position_before(struct ir *ir, LLVMValueRef instruction) {
  if (LLVMIsAPHINode(instruction) || LLVMIsALandingPadInst(instruction)) {
    ir_position_at_entry(ir, LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction)));
    return;
  }
  LLVMPositionBuilderBefore(ir->builder, instruction);
  LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(instruction));
}

void ir_position_at_entry(struct ir *ir, LLVMValueRef function) {
  ir_position_before(ir, bridge_first_insertion_point(LLVMGetEntryBasicBlock(function)));
}

LLVMValueRef ir_build_offset(struct ir *ir, LLVMValueRef pointer, uint64_t bytes) {
  if (bytes == 0)
    return pointer;
  return LLVMBuildGEP2(ir->builder, ir->i8, pointer, (LLVMValueRef[]){ir_number(ir, bytes)}, 1, "");
}

LLVMValueRef ir_call_hook(struct ir *ir, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef parameters[4];
  g_assert(count <= G_N_ELEMENTS(parameters));
  for (unsigned i = 0; i < count; i++)
    parameters[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
  LLVMValueRef hook = LLVMGetNamedFunction(ir->module, name);
  if (!hook) {
    hook = LLVMAddFunction(ir->module, name, type);
    ir_add_attribute(hook, "nounwind");
    /* Lazy binding would clobber registers that some hooks promise to keep. */
    ir_add_attribute(hook, "nonlazybind");
  }
  return LLVMBuildCall2(ir->builder, type, hook, arguments, count, "");
}

LLVMValueRef ir_call_intrinsic(struct ir *ir, const char *name, LLVMValueRef *pointers,
                               unsigned count) {
  LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
      ir->module, LLVMLookupIntrinsicID(name, strlen(name)), &ir->pointer, count > 0);
  return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(intrinsic), intrinsic, pointers, count,
                        "");
}

void ir_build_caveat(struct ir *ir, enum tc_caveat caveat, const char *reason) {
  IR_HOOK(ir, "__twincall_caveat", ir->nothing, LLVMConstInt(ir->i32, caveat, false),
          ir_string(ir, reason));
}
