/* The stages that bring both revisions into one module. pass.c runs them for a shadow build, and
 * check/ runs some of them for a worker. */
#ifndef TWINCALL_TWIN_H
#define TWINCALL_TWIN_H

#include "revisions/base.h"
#include "types/type_table.h"

/* The string attribute by which the stages after the optimizer know a clone and its side. */
#define CLONE_ATTRIBUTE "twincall-side"

struct twin {
  struct ir ir;          /* the host: the module that clang is compiling */
  struct base *base;     /* NULL for `twincall check`, whose host takes in both whole programs */
  struct unit *new_unit; /* likewise */
  struct run *run;       /* NULL unless `twincall run` is building */
  GPtrArray *units;      /* the new one, the old revision of this file, and donors of moved code */
  GHashTable *old_externs; /* name to the old definition that the host takes in */
  struct type_table *types;
  GPtrArray *targets; /* their records */
  bool has_changed_layouts;
  GPtrArray *stretches; /* of the changed code, once they are known; see lines/lines.h */

  /* Stand-ins for what tables.c emits last. */
  LLVMValueRef module_record;
  LLVMValueRef type_bytes;
  GHashTable *function_records; /* by symbol */
};

/* twin.c */
struct twin twin_open(LLVMModuleRef host, struct base *base);
void twin_close(struct twin *twin);
void prepare_clones(struct twin *twin);
void remove_leftovers(struct twin *twin);

/* pairing.c: finds the old code that belongs here, and what changed. */
bool pair_revisions(struct twin *twin);

/* layouts.c: keeps old code away from shared objects whose layout changed. */
void guard_changed_layouts(struct twin *twin);

/* linking.c: brings every wanted definition into the host under a name of its side. */
bool link_units(struct twin *twin);

/* calls.c and binding.c: tie clones to each other, to libc and to the program's one state. */
void route_calls(struct twin *twin, struct symbol *clone);
void bind_symbols(struct twin *twin);
LLVMValueRef build_import(struct twin *twin, struct symbol *symbol);
LLVMValueRef outside_declaration(struct twin *twin, const struct symbol *symbol);

/* formats.c and turns.c: in a worker. */
void pad_open_formats(struct ir *ir, LLVMValueRef clone);
void count_turns(struct ir *ir, LLVMValueRef clone);

/* locals.c */
void fill_small_locals(struct ir *ir, LLVMValueRef clone);
void fill_large_locals(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);

/* thunks.c: a frame holds the machine arguments of a call, each at a multiple of eight bytes. */
struct frame {
  uint64_t *offsets; /* of each argument, then of the va_list */
  unsigned count;
};
struct frame lay_out_frame(const struct ir *ir, LLVMValueRef function);
LLVMValueRef add_thunk(struct ir *ir, LLVMValueRef callee, const struct frame *frame);
void store_value(struct ir *ir, LLVMValueRef value, LLVMValueRef address);
LLVMValueRef load_value(struct ir *ir, LLVMTypeRef type, LLVMValueRef address);
LLVMTypeRef result_type(LLVMValueRef function);
uint64_t result_in_memory(const struct ir *ir, LLVMValueRef function); /* its size, or 0 */
uint64_t result_size(const struct ir *ir, LLVMValueRef function);

/* shim.c */
const char *why_no_shim_fits(const struct ir *ir, const struct symbol *target); /* or NULL */
void add_shim(struct twin *twin, struct symbol *target);

/* plain_code.c: the few changes to code outside marked calls. */
void watch_plain_code(struct ir *ir);

/* tables.c */
LLVMValueRef type_reference(const struct twin *twin, type_id id);
LLVMValueRef function_record(struct twin *twin, struct symbol *symbol);
void emit_tables(struct twin *twin);

/* After the optimizer. `state` is the thread's tc_inline_state. */
void add_barriers(struct ir *ir, const GPtrArray *instructions, LLVMValueRef state,
                  GHashTable *local_parameters);
/* `is_lenient` leaves out inner loops that are known to end. */
void add_step_counts(struct ir *ir, LLVMValueRef clone, LLVMValueRef state, bool is_lenient);
void expand_hooks(struct ir *ir, LLVMValueRef clone, LLVMValueRef state);
void look_up_callees_inline(struct ir *ir, LLVMValueRef clone, LLVMValueRef state,
                            enum tc_side side);
LLVMValueRef load_state(struct ir *ir, LLVMValueRef state, LLVMTypeRef type, size_t offset);
void hide_from_sanitizers(const struct ir *ir, LLVMValueRef instruction);
void keep_registers(LLVMValueRef call);

/* local_pointers.c. The set may be NULL for an empty one. */
GHashTable *find_local_parameters(LLVMModuleRef module);
bool points_at_local(LLVMValueRef pointer, GHashTable *local_parameters);

/* sanitizers.c */
LLVMValueRef route_ubsan_handler(struct ir *ir, const char *name, LLVMValueRef handler);
void route_asan_reports(struct ir *ir, LLVMValueRef clone);

#endif
