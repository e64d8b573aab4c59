/* Small conveniences over LLVM-C. */
#ifndef TWINCALL_IR_H
#define TWINCALL_IR_H

#include "abi.h"
#include "bridge.h"

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#define FOR_EACH_FUNCTION(function, module)                                                        \
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                             \
       function = LLVMGetNextFunction(function))
#define FOR_EACH_GLOBAL(global, module)                                                            \
  for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
#define FOR_EACH_BLOCK(block, function)                                                            \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                          \
       block = LLVMGetNextBasicBlock(block))
#define FOR_EACH_USE(use, value)                                                                   \
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
/* Sees items that are appended on the way. The items must not be NULL. */
#define FOR_EACH(type, item, array)                                                                \
  for (guint item##_index = 0, item##_more = 1; item##_more; item##_more = 0)                      \
    for (type item; item##_index < (array)->len && (item = (array)->pdata[item##_index]);          \
         item##_index++)

/* A module that is being changed. */
struct ir {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMTargetDataRef layout;
  LLVMTypeRef nothing, i8, i32, i64, pointer;
  GHashTable *strings;
};

struct ir ir_open(LLVMModuleRef module);
void ir_close(struct ir *ir);

bool ir_has_failed(void); /* whether an error has been diagnosed */
void ir_diagnose(LLVMModuleRef module, LLVMValueRef function, LLVMDiagnosticSeverity severity,
                 const char *format, ...) G_GNUC_PRINTF(4, 5);

const char *ir_name(LLVMValueRef value);
void ir_rename(LLVMValueRef value, const char *name);
LLVMValueRef ir_named(LLVMModuleRef module, const char *name);
bool ir_is_call(LLVMValueRef value);                  /* or invoke */
const char *ir_callee_name(LLVMValueRef instruction); /* "" unless it is a direct call */
bool ir_is_callee_use(LLVMUseRef use);
bool ir_is_local(LLVMValueRef global);
void ir_make_internal(LLVMValueRef global);
const char *ir_string_in(LLVMValueRef global); /* NULL unless it holds a C string */

/* Snapshots, safe to walk while rewriting. */
GPtrArray *ir_instructions(LLVMValueRef function);
GPtrArray *ir_calls_to(LLVMValueRef function);
GPtrArray *ir_instructions_using(LLVMValueRef global); /* through constants and their holders */

/* `holder` is a function or a call. */
bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
const char *ir_string_attribute(LLVMValueRef function, const char *name); /* or "" */
void ir_add_attribute(LLVMValueRef holder, const char *name);
void ir_remove_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);

LLVMValueRef ir_number(const struct ir *ir, uint64_t value);
LLVMValueRef ir_bytes(struct ir *ir, const void *bytes, size_t size);
LLVMValueRef ir_string(struct ir *ir, const char *text); /* NULL gives a null pointer */
LLVMValueRef ir_offset(const struct ir *ir, LLVMValueRef constant, uint64_t bytes);
LLVMValueRef ir_add_private(struct ir *ir, LLVMValueRef value, const char *name, bool constant);
LLVMValueRef ir_add_rows(struct ir *ir, const GPtrArray *rows, const char *name, bool constant);
LLVMValueRef ir_add_function(struct ir *ir, const char *name, LLVMTypeRef type); /* and enter it */

/* A record of abi.h, filled field by field; what is not set stays zero. */
enum { IR_RECORD_WORDS = 24 };
struct ir_record {
  LLVMValueRef words[IR_RECORD_WORDS];
};
#define IR_FIELD(record, type, field) (record).words[offsetof(type, field) / sizeof(uint64_t)]
LLVMValueRef ir_record_value(const struct ir *ir, struct ir_record *record, size_t size);

/* The builder takes over the instruction's source line. A phi stands for the start of its function,
 * as code cannot go before it. */
void ir_position_before(struct ir *ir, LLVMValueRef instruction);
void ir_position_at_entry(struct ir *ir, LLVMValueRef function);
LLVMValueRef ir_build_offset(struct ir *ir, LLVMValueRef pointer, uint64_t bytes);

/* Calls a function of the runtime, declaring it from the arguments. */
LLVMValueRef ir_call_hook(struct ir *ir, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count);
#define IR_HOOK(ir, name, result, ...)                                                             \
  ir_call_hook(ir, name, result, (LLVMValueRef[]){__VA_ARGS__},                                    \
               sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))
LLVMValueRef ir_call_intrinsic(struct ir *ir, const char *name, LLVMValueRef *pointers,
                               unsigned count);
void ir_build_caveat(struct ir *ir, enum tc_caveat caveat, const char *reason);

#endif
