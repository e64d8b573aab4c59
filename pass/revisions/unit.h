/* One source file of one revision, and the functions and variables that it names. */
#ifndef TWINCALL_UNIT_H
#define TWINCALL_UNIT_H

#include "ir/ir.h"

enum mark {
  MARK_DIFF = 1 << 0,
  MARK_IGNORE = 1 << 1,
  MARK_INVARIANT = 1 << 2,
  MARK_PURE = 1 << 3,
  MARK_CONSTRUCTOR = 1 << 4,
};

typedef uint32_t type_id; /* an offset into the type table; 0 for none */

struct symbol {
  struct unit *unit;
  char *name;
  LLVMValueRef value; /* in the unit's module, and once that is linked, in the host */
  LLVMValueRef plain; /* new revision only: what the program itself uses */
  unsigned marks;

  bool is_function;
  bool is_defined;
  bool is_local;
  bool is_inline;      /* emitted only where it is used */
  bool is_replaceable; /* weak: the linker may choose another definition */
  bool is_constant;    /* declared so, or a static that is never written */
  bool is_thread_local;
  bool is_address_taken;
  bool is_kept;      /* a destructor, or marked as used: something beside the code may use it */
  bool is_private;   /* no header declares it; known only to `twincall check` */
  bool has_assembly; /* with effects; known once its calls are routed */
  bool holds_labels; /* which mean something only in their own copy of a function */

  uint64_t shape;            /* hash of the body or initial value, less the names it refers to */
  GPtrArray *references;     /* those symbols, in order of first use */
  GPtrArray *indirect_calls; /* the function types that it calls through pointers */
  type_id type;
  const char *source_name;
  const char *file; /* NULL without debug information */
  unsigned line;
  char *path;   /* `twincall run` only: the file from the top of the tree, or NULL if outside */
  bool is_test; /* likewise */

  struct symbol *counterpart; /* the definition in the other revision, if this file holds both */
  struct symbol *definition;  /* what the name stands for in the host, if that defines it */
  bool is_wanted;             /* it is copied into the host */
  bool is_changed;
  bool is_retyped; /* the same bits mean something else in its type or its signature */
};

/* The file-scope assembly that comes with <iostream>. */
#define IOSTREAM_ASSEMBLY ".globl _ZSt21ios_base_library_initv\n"

struct unit {
  enum tc_side side;
  LLVMModuleRef module; /* a private copy; NULL once it is linked */
  char *path;
  uint64_t origin;
  uint64_t file_effects; /* a hash of its constructors, destructors, aliases and assembly */
  GPtrArray *symbols;
  GHashTable *by_name;
  GHashTable *by_value;
  GHashTable *ignored_lines; /* "file:line" of fields that C++ code marks */
  GHashTable *structs;       /* name to type_id */
  struct type_table *types;  /* which holds those */
};

/* Takes over the module. */
struct unit *unit_new(LLVMModuleRef module, enum tc_side side, const char *path);
void unit_free(struct unit *unit);
struct symbol *unit_find(const struct unit *unit, const char *name);
struct symbol *unit_definition(const struct unit *unit, const char *name);

bool only_loaded(LLVMValueRef address);

/* Literals and the compiler's own data have no identity: each side keeps its copy. */
bool is_anonymous(LLVMValueRef global);

/* sections.c: turns the entries of .init_array and its like into constructors and destructors. */
void adopt_section_hooks(LLVMModuleRef module);

/* marks.c */
void marks_read(struct unit *unit);
LLVMValueRef marks_first_target(LLVMModuleRef module);
void marks_remove_assumptions(LLVMModuleRef module);

/* shape.c */
void shape_measure(struct symbol *symbol);
uint64_t shape_of_type(LLVMTypeRef type);
uint64_t shape_of_text(const char *text);

/* line_numbers.c: once the symbols are paired, and before find_changes. The new side's files are
 * named from `root` or, if that is NULL, from the folder in their debug information. */
void adopt_line_numbers(const GPtrArray *new_symbols, const GPtrArray *old_symbols,
                        const char *root);

/* changes.c */
bool make_counterparts(struct symbol *new_symbol, struct symbol *old_symbol); /* if both are free */
void pair_renamed(const GPtrArray *new_symbols, const GPtrArray *old_symbols);
void find_changes(const GPtrArray *new_symbols, bool sees_whole_program);

/* meaning.c: the first two take a symbol that has a counterpart. */
bool is_retyped(const struct symbol *new_symbol);
bool uses_retyped_field(const struct symbol *function);
const struct tc_type *struct_named_like(const struct unit *unit, LLVMTypeRef record); /* or NULL */

/* libc_names.c */
enum libc_kind { LIBC_UNKNOWN, LIBC_PURE, LIBC_READER, LIBC_MODELLED };
enum libc_kind libc_kind_of(const char *name);
bool is_allocator(const char *name); /* modelled even if the program brings its own */

#endif
