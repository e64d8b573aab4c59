/* What LLVM-C lacks. Version tests live behind this header. */
#ifndef TWINCALL_BRIDGE_H
#define TWINCALL_BRIDGE_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* A clang diagnostic at the function's source line, or for the whole file if it is NULL. */
void bridge_diagnose(LLVMModuleRef module, LLVMValueRef function, LLVMDiagnosticSeverity severity,
                     const char *message);

/* On failure returns NULL and a message for LLVMDisposeMessage. */
LLVMModuleRef bridge_read_bitcode(LLVMContextRef context, const char *path, char **error);

/* Neither touches the addresses of labels, which belong to the body of a function. */
void bridge_replace_uses(LLVMValueRef from, LLVMValueRef to);
void bridge_replace_address_uses(LLVMValueRef from, LLVMValueRef to); /* all but direct calls */

/* Turns the constant expressions over a global that instructions use into instructions. */
void bridge_expand_constant_users(LLVMValueRef global);

/* Both split the block and return the branch that ends a new, unlikely block. */
LLVMValueRef bridge_insert_if(LLVMValueRef condition, LLVMValueRef before);
LLVMValueRef bridge_insert_if_else(LLVMValueRef condition, LLVMValueRef before,
                                   LLVMValueRef *likely_end);

LLVMValueRef bridge_first_insertion_point(LLVMBasicBlockRef block);
LLVMValueRef bridge_case_value(LLVMValueRef switch_instruction, unsigned index);
LLVMValueRef bridge_underlying_object(LLVMValueRef pointer);
LLVMValueRef bridge_strip_offset(LLVMValueRef pointer, LLVMModuleRef module, int64_t *offset);
/* Whether every object that the pointer may be derived from, through any phi, passes the test. */
bool bridge_all_underlying_objects(LLVMValueRef pointer, bool (*test)(LLVMValueRef, void *),
                                   void *context);
LLVMValueRef bridge_clone_function(LLVMValueRef function);
void bridge_copy_attributes(LLVMValueRef from, LLVMValueRef to);
void bridge_copy_call_attributes(LLVMValueRef function, LLVMValueRef call);
void bridge_erase_global(LLVMValueRef global);
void bridge_remove_dead_users(LLVMValueRef global);
void bridge_drop_module_flags(LLVMModuleRef module);
void bridge_move_comdat(LLVMValueRef from, LLVMValueRef to);
void bridge_make_constant_function(LLVMValueRef function);
void bridge_drop_body(LLVMValueRef function);
void bridge_set_dso_local(LLVMValueRef global, bool local);
void bridge_gather_allocas(LLVMValueRef function); /* so that the entry block can be split */
void bridge_promote_to_register(LLVMValueRef local);
bool bridge_is_hidden_from_sanitizers(LLVMValueRef instruction);
unsigned bridge_count_instructions(LLVMValueRef function);
bool bridge_is_address_taken(LLVMBasicBlockRef block);
bool bridge_may_write(LLVMValueRef instruction);
bool bridge_only_reads(LLVMValueRef function);
unsigned bridge_optional_flags(LLVMValueRef instruction);
uint64_t bridge_hash_number(LLVMValueRef constant);
const char *bridge_raw_data(LLVMValueRef constant, size_t *size);
void bridge_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority);
void bridge_add_destructor(LLVMModuleRef module, LLVMValueRef function, int priority);

/* Every cycle of blocks passes through one of these headers. */
struct bridge_cycle {
  LLVMBasicBlockRef header;
  unsigned most_trips; /* of an innermost loop, if known; else 0 */
  bool walks_memory;   /* an innermost loop without calls, each trip of which touches a new place */
};
typedef void bridge_cycle_visitor(struct bridge_cycle cycle, void *context);
void bridge_each_cycle(LLVMValueRef function, bool is_analysed, bridge_cycle_visitor *visit,
                       void *context);

/* The numbers rise from visit to visit. A block dominates the later ones below its `end`. */
typedef void bridge_block_visitor(LLVMBasicBlockRef block, unsigned number, unsigned end,
                                  void *context);
void bridge_each_block_by_dominance(LLVMValueRef function, bridge_block_visitor *visit,
                                    void *context);

void bridge_add_sanitizer_coverage(LLVMModuleRef module);
void bridge_add_address_sanitizer(LLVMModuleRef module);
/* Writes an object file. Returns NULL, or a message for LLVMDisposeMessage. */
char *bridge_emit_unoptimized(LLVMModuleRef module, const char *path);

/* A node of debug information; fields that its kind lacks are zero. */
struct debug_node {
  unsigned tag;      /* DW_TAG_... */
  unsigned encoding; /* DW_ATE_... */
  const char *name;
  const char *file;
  unsigned line;
  uint64_t bits;
  uint64_t bit_offset;
  int64_t value; /* of an enumerator; the length of a subrange; a parameter's number, from 1 */
  LLVMMetadataRef type;
  LLVMMetadataRef scope; /* of a type, a function or a namespace, unless it is a file */
  unsigned element_count;
  bool is_artificial; /* the compiler's own: `this`, an implicit constructor */
  bool is_declaration;
  bool is_bit_field;
  bool is_static;
  bool has_ignore_tag;
};

struct debug_node bridge_describe(LLVMMetadataRef node);
LLVMMetadataRef bridge_element(LLVMMetadataRef node, unsigned index);
LLVMMetadataRef bridge_variable_of(LLVMValueRef global);
bool bridge_has_type_information(LLVMModuleRef module);

typedef void bridge_type_visitor(LLVMMetadataRef type, void *context);
void bridge_each_type(LLVMModuleRef module, bridge_type_visitor *visit, void *context);

typedef void bridge_local_visitor(LLVMMetadataRef variable, LLVMValueRef address, void *context);
void bridge_each_local(LLVMValueRef function, bridge_local_visitor *visit, void *context);

LLVM_C_EXTERN_C_END

#endif
