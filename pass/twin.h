/* The stages that turn a module of the new revision into a shadow build. pass.c runs them in the
 * order in which they stand here. */
#ifndef TWINCALL_TWIN_H
#define TWINCALL_TWIN_H

#include "base.h"
#include "type_table.h"

/* The string attribute by which the stages after the optimizer know a clone and its side. */
#define CLONE_ATTRIBUTE "twincall-side"

struct twin {
  struct ir ir; /* the host: the module that clang is compiling */
  struct base *base;
  struct unit *new_unit;
  GPtrArray *units; /* the new one, the old revision of this file, and donors of moved code */
  GHashTable *old_externs; /* name to the old definition that the host takes in */
  struct type_table *types;
  GPtrArray *targets; /* their records */

  /* Stand-ins for what tables.c emits last. */
  LLVMValueRef module_record;
  LLVMValueRef type_bytes;
  GHashTable *function_records; /* by symbol */
};

/* pairing.c: finds the old code that belongs here, and what changed. */
bool pair_revisions(struct twin *twin);
struct symbol *definition_of(const struct twin *twin, struct symbol *symbol);

/* layouts.c: keeps old code away from shared objects whose layout changed. */
void guard_changed_layouts(struct twin *twin);

/* linking.c: brings every wanted definition into the host under a name of its side. */
bool link_units(struct twin *twin);

/* calls.c and binding.c: tie clones to each other, to libc and to the program's one state. */
void route_calls(struct twin *twin, struct symbol *clone);
void bind_symbols(struct twin *twin);
LLVMValueRef build_import(struct twin *twin, struct symbol *symbol);
LLVMValueRef outside_declaration(struct twin *twin, const struct symbol *symbol);

/* locals.c */
void fill_small_locals(struct ir *ir, LLVMValueRef clone);
void fill_large_locals(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);

/* shim.c */
void add_shim(struct twin *twin, struct symbol *target);

/* plain_code.c: the few changes to code outside marked calls. */
void watch_plain_code(struct ir *ir);

/* tables.c */
LLVMValueRef type_reference(const struct twin *twin, type_id id);
LLVMValueRef function_record(struct twin *twin, struct symbol *symbol);
void emit_tables(struct twin *twin);

/* After the optimizer. `state` is the thread's tc_inline_state. */
void add_barriers(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);
void add_step_counts(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);
void expand_hooks(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);
LLVMValueRef load_state(struct ir *ir, LLVMValueRef state, LLVMTypeRef type, size_t offset);
void hide_from_sanitizers(const struct ir *ir, LLVMValueRef instruction);
void keep_registers(LLVMValueRef call);

/* sanitizers.c */
bool route_ubsan_handler(struct ir *ir, LLVMValueRef call, const char *name, enum tc_side side);
void route_asan_reports(struct ir *ir, LLVMValueRef clone);

#endif
