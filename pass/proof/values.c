/* The terms of constants and addresses. A struct in a register is its bytes in memory. */
#include "meanings.h"
#include "segment.h"

enum { MOST_BITS = MOST_PRIVATE_BYTES * 8, MOST_TABLE_BYTES = 4096 };

/* A constant whose contents are known. */
struct table {
  const struct symbol *user; /* any symbol of its unit */
  LLVMValueRef global;
  term contents; /* once they were needed */
};

static GHashTable *addresses; /* by global */
static GHashTable *tables;    /* by address */

unsigned bits_of_type(LLVMTargetDataRef layout, LLVMTypeRef type) {
  const uint64_t bits = LLVMTypeIsSized(type) ? LLVMSizeOfTypeInBits(layout, type) : 0;
  if (bits > 0 && bits <= MOST_BITS &&
      (LLVMGetTypeKind(type) != LLVMPointerTypeKind || LLVMGetPointerAddressSpace(type) == 0))
    return (unsigned)bits;
  give_up("it has a value of a type that the prover does not know");
  return ADDRESS_BITS;
}

term unknown_of_type(LLVMTargetDataRef layout, LLVMTypeRef type) {
  const unsigned bits = bits_of_type(layout, type);
  return bits == 1 ? unknown_like(truth(true)) : unknown(bits);
}

static LLVMTargetDataRef layout_of(const struct symbol *symbol) {
  return LLVMGetModuleDataLayout(symbol->unit->module);
}

static term value_in_unit(const struct symbol *user, LLVMValueRef constant) {
  const struct activation frame = {.function = user, .layout = layout_of(user)};
  return value_of(&(struct machine){.frame = &frame}, constant);
}

typedef void leaf_visitor(uint64_t offset, term value, void *context);

/* Leaves out zeros. In a global, what is undefined is zero too. */
static void each_leaf(const struct symbol *user, LLVMValueRef constant, uint64_t offset,
                      leaf_visitor *visit, void *context) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  LLVMTargetDataRef layout = layout_of(user);
  count_step();
  if (LLVMIsNull(constant) || LLVMIsUndef(constant) || why_given_up())
    return;
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
      each_leaf(user, LLVMGetAggregateElement(constant, i),
                offset + LLVMOffsetOfElement(layout, type, i), visit, context);
  else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    for (unsigned i = 0; i < LLVMGetArrayLength2(type); i++)
      each_leaf(user, LLVMGetAggregateElement(constant, i),
                offset + i * LLVMABISizeOfType(layout, LLVMGetElementType(type)), visit, context);
  else
    visit(offset,
          resized(value_in_unit(user, constant), (unsigned)LLVMStoreSizeOfType(layout, type) * 8,
                  false),
          context);
}

static void spell_leaf(uint64_t offset, term value, void *text) {
  g_string_append_printf(text, " %" G_GUINT64_FORMAT ":%u", offset, Z3_get_ast_id(z3, value));
}

static uint64_t size_of_global(const struct symbol *user, LLVMValueRef global) {
  return LLVMIsAFunction(global)
             ? 1
             : LLVMABISizeOfType(layout_of(user), LLVMGlobalGetValueType(global));
}

static void declare_global(term address, const struct symbol *user, LLVMValueRef global,
                           bool is_constant) {
  const struct table table = {user, global, NULL};
  declare_object(address, size_of_global(user, global));
  if (is_constant && size_of_object(address) <= MOST_TABLE_BYTES &&
      !g_hash_table_contains(tables, address))
    g_hash_table_insert(tables, address, g_memdup2(&table, sizeof table));
}

/* A literal is known by its contents. */
static term address_of_literal(const struct symbol *user, LLVMValueRef global) {
  term own = unknown(ADDRESS_BITS);
  if (!LLVMIsAGlobalVariable(global) || !LLVMIsGlobalConstant(global) ||
      !LLVMGetInitializer(global)) {
    give_up("it uses data that the compiler made up");
    return own;
  }
  g_hash_table_insert(addresses, global, own); /* in case that it leads to itself */
  g_autoptr(GString) name = g_string_new(NULL);
  g_string_printf(name, "literal %" G_GUINT64_FORMAT, size_of_global(user, global));
  each_leaf(user, LLVMGetInitializer(global), 0, spell_leaf, name);
  g_hash_table_remove(addresses, global);
  if (why_given_up())
    return own;
  term address = named(name->str, ADDRESS_BITS);
  declare_global(address, user, global, true);
  return address;
}

static term address_of_definition(const struct symbol *symbol) {
  term address = g_hash_table_lookup(addresses, symbol->value);
  if (address)
    return address;
  address = unknown(ADDRESS_BITS);
  declare_global(address, symbol, symbol->value,
                 !symbol->is_function && symbol->is_constant && !symbol->is_replaceable &&
                     !symbol->is_kept &&
                     (LLVMIsGlobalConstant(symbol->value) || !symbol->counterpart ||
                      symbol->counterpart->is_constant));
  g_hash_table_insert(addresses, symbol->value, address);
  if (stands_for_counterpart(symbol))
    g_hash_table_insert(addresses, symbol->counterpart->value, address);
  return address;
}

term address_of_global(const struct symbol *user, LLVMValueRef global) {
  if (!addresses) {
    addresses = g_hash_table_new(NULL, NULL);
    tables = g_hash_table_new(NULL, NULL);
  }
  const struct symbol *symbol = g_hash_table_lookup(user->unit->by_value, global);
  if (symbol && symbol->definition)
    return address_of_definition(symbol->definition);
  if (symbol || LLVMIsAFunction(global)) {
    const bool is_weak = LLVMGetLinkage(global) == LLVMExternalWeakLinkage;
    g_autofree char *name = g_strconcat(is_weak ? "weak " : "extern ", ir_name(global), NULL);
    return named(name, ADDRESS_BITS);
  }
  term address = g_hash_table_lookup(addresses, global);
  if (!address)
    address = address_of_literal(user, global);
  if (!why_given_up())
    g_hash_table_insert(addresses, global, address);
  return address;
}

struct filling {
  term start;
  term memory;
};

static void store_leaf(uint64_t offset, term value, void *context) {
  struct filling *filling = context;
  filling->memory = store(filling->memory, offset_by(filling->start, offset), value);
}

term with_initial_value(term memory, const struct symbol *variable) {
  struct filling filling = {address_of_global(variable, variable->value), memory};
  each_leaf(variable, LLVMGetInitializer(variable->value), 0, store_leaf, &filling);
  return filling.memory;
}

term constant_at(term address, term *start) {
  enum { MOST_INDEXES = 4 };
  struct table *table = NULL;
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  g_ptr_array_add(parts, address);
  for (guint i = 0; tables && !table && i < MIN(parts->len, 2 * MOST_INDEXES + 1); i++) {
    *start = parts->pdata[i];
    table = g_hash_table_lookup(tables, *start);
    for (unsigned j = 0; j < 2 && is_application(*start, Z3_OP_BADD); j++)
      g_ptr_array_add(parts, argument_of(*start, j));
  }
  if (table && !table->contents) {
    struct filling filling = {number(0, ADDRESS_BITS), zeroed_memory()};
    each_leaf(table->user, LLVMGetInitializer(table->global), 0, store_leaf, &filling);
    table->contents = why_given_up() ? NULL : filling.memory;
  }
  return table ? table->contents : NULL;
}

/* A builder folds constants, and so needs no place to put instructions. */
static term value_of_number(LLVMValueRef constant, unsigned bits) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(constant));
  LLVMTypeRef type = LLVMIntTypeInContext(context, bits);
  constant = LLVMConstBitCast(constant, type);
  if (!LLVMIsAConstantInt(constant)) {
    give_up("it has a constant that the prover does not know");
    return unknown(bits);
  }
  if (bits <= 64)
    return number(LLVMConstIntGetZExtValue(constant), bits);
  LLVMBuilderRef folder = LLVMCreateBuilderInContext(context);
  LLVMValueRef high = LLVMBuildLShr(folder, constant, LLVMConstInt(type, 64, false), "");
  LLVMDisposeBuilder(folder);
  return joined(
      value_of_number(LLVMConstTrunc(high, LLVMIntTypeInContext(context, bits - 64)), bits - 64),
      value_of_number(LLVMConstTrunc(constant, LLVMInt64TypeInContext(context)), 64));
}

static term value_of_struct(struct machine *machine, LLVMValueRef constant, unsigned bits) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  term whole = number(0, bits);
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type) && !why_given_up(); i++) {
    term part = as_bits(value_of(machine, LLVMGetAggregateElement(constant, i)));
    if (!why_given_up())
      whole = with_slice(whole, (unsigned)LLVMOffsetOfElement(machine->frame->layout, type, i) * 8,
                         part);
  }
  return whole;
}

term value_of(struct machine *machine, LLVMValueRef value) {
  const struct activation *frame = machine->frame;
  if (machine->variables && is_variable(value))
    return machine->variables[variable_of(frame, value)];
  if (LLVMIsAAllocaInst(value))
    return ((const struct local *)g_hash_table_lookup(frame->locals, value))->address;
  const unsigned bits = bits_of_type(frame->layout, LLVMTypeOf(value));
  if (LLVMIsAInlineAsm(value) || LLVMIsABlockAddress(value) || !LLVMIsAConstant(value))
    give_up("it has assembly, or the address of a label");
  if (LLVMIsUndef(value) || why_given_up())
    return unknown_of_type(frame->layout, LLVMTypeOf(value));
  if (LLVMIsAGlobalValue(value))
    return address_of_global(frame->function, value);
  if (LLVMIsAConstantExpr(value))
    return operate(machine, value, LLVMGetConstOpcode(value));
  if (bits == 1)
    return truth(!LLVMIsNull(value));
  if (LLVMIsNull(value))
    return number(0, bits);
  if (LLVMIsAConstantStruct(value))
    return value_of_struct(machine, value, bits);
  if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value))
    return value_of_number(value, bits);
  give_up("it has a constant that the prover does not know");
  return unknown(bits);
}
