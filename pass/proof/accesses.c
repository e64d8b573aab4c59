/* Runs single instructions: those that read and write, and the sanitizers' checks. */
#include "segment.h"

#include <string.h>

static unsigned border(const struct local *local, guint index) {
  return g_array_index(local->borders, unsigned, index);
}

static bool starts_within(const struct place *place, guint piece, unsigned size) {
  const int64_t start = border(place->local, piece) - place->offset;
  return start >= 0 && start < size;
}

/* The type by which the compiler tells accesses apart, or NULL if it may alias anything. */
static const void *alias_type_of(LLVMValueRef access) {
  enum { ACCESS_TYPE = 1, MOST_OPERANDS = 8 };
  LLVMValueRef tag = LLVMGetMetadata(
      access, LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(access)), "tbaa", 4));
  LLVMValueRef type = tag ? LLVMGetOperand(tag, ACCESS_TYPE) : NULL;
  unsigned length = 0;
  const char *name = type ? LLVMGetMDString(LLVMGetOperand(type, 0), &length) : NULL;
  return name && length == strlen("omnipotent char") && !memcmp(name, "omnipotent char", length)
             ? NULL
             : type;
}

static void add_access(struct machine *machine, LLVMValueRef at, struct risk risk) {
  risk.type = is_plain_access(at) ? alias_type_of(at) : NULL;
  if (risk.when != truth(false))
    g_array_append_val(machine->risks, risk);
}

static term read_memory(struct machine *machine, LLVMValueRef at, term address, unsigned size) {
  term start;
  term table = constant_at(address, &start);
  term is_in_table = truth(false);
  term offset = table ? difference(address, start) : NULL;
  if (table && size <= size_of_object(start))
    is_in_table = below(offset, number(size_of_object(start) - size + 1, ADDRESS_BITS), false);
  add_access(
      machine, at,
      (struct risk){READ_RISK, both(machine->path, negation(is_in_table)), address, size, NULL});
  if (is_in_table == truth(true))
    return load(table, offset, size);
  term value = load(machine->memory, address, size);
  return table ? choose(is_in_table, load(table, offset, size), value) : value;
}

static term read_bytes(struct machine *machine, LLVMValueRef at, LLVMValueRef pointer,
                       unsigned size) {
  const struct place *place = place_of(machine->frame, pointer);
  if (!place)
    return read_memory(machine, at, value_of(machine, pointer), size);
  term value = NULL;
  for (guint i = 0; i + 1 < place->local->borders->len; i++) {
    term piece = machine->variables[place->local->first_variable + i];
    if (starts_within(place, i, size))
      value = value ? joined(piece, value) : piece;
  }
  return value;
}

static void write_bytes(struct machine *machine, LLVMValueRef at, LLVMValueRef pointer,
                        term value) {
  const struct place *place = place_of(machine->frame, pointer);
  const unsigned size = width_of(value) / 8;
  if (!place) {
    term address = value_of(machine, pointer);
    add_access(machine, at, (struct risk){WRITE_RISK, machine->path, address, size, NULL});
    machine->memory = store(machine->memory, address, value);
    return;
  }
  const struct local *local = place->local;
  for (guint i = 0; i + 1 < local->borders->len; i++)
    if (starts_within(place, i, size))
      machine->variables[local->first_variable + i] =
          slice(value, (border(local, i) - (unsigned)place->offset) * 8,
                (border(local, i + 1) - border(local, i)) * 8);
}

static void unset(struct machine *machine, LLVMValueRef pointer) {
  const struct place *place = place_of(machine->frame, pointer);
  for (guint i = 0; place && i + 1 < place->local->borders->len; i++) {
    const struct local *local = place->local;
    g_autofree char *name =
        g_strdup_printf("unset %s %u %u", local->name, border(local, i), machine->occasion);
    machine->variables[local->first_variable + i] =
        named(name, (border(local, i + 1) - border(local, i)) * 8);
  }
}

static term lies_within(term address, term start, unsigned size) {
  return below(difference(address, start), number(size, ADDRESS_BITS), false);
}

static void transfer(struct machine *machine, LLVMValueRef call) {
  const unsigned size = (unsigned)size_of_transfer(call);
  LLVMValueRef to = LLVMGetOperand(call, 0);
  LLVMValueRef from = LLVMGetOperand(call, 1);
  term bytes =
      LLVMIsAMemSetInst(call) ? value_of(machine, from) : read_bytes(machine, call, from, size);
  while (width_of(bytes) < size * 8)
    bytes = joined(value_of(machine, from), bytes);
  if (LLVMIsAMemCpyInst(call) && !place_of(machine->frame, to) == !place_of(machine->frame, from)) {
    term a = value_of(machine, to);
    term b = value_of(machine, from);
    add_risk(machine, g_intern_static_string("overlap"),
             both(negation(equal(a, b)), either(lies_within(a, b, size), lies_within(b, a, size))));
  }
  write_bytes(machine, call, to, bytes);
}

/* The checks of signed arithmetic are one kind, so that `x * 2` may become `x + x`. */
static const char *kind_of_report(LLVMValueRef report) {
  static const char *const of_arithmetic[] = {"add_overflow",        "sub_overflow",
                                              "mul_overflow",        "negate_overflow",
                                              "shift_out_of_bounds", NULL};
  const char *check = ir_callee_name(report) + strlen("__ubsan_handle_");
  return g_strv_contains(of_arithmetic, check) ? OVERFLOW_RISK : g_intern_string(check);
}

static term call(struct machine *machine, LLVMValueRef at) {
  const char *name = ir_callee_name(at);
  if (marked_local(at))
    unset(machine, marked_local(at));
  else if (size_of_transfer(at))
    transfer(machine, at);
  else if (is_report(at))
    add_risk(machine, kind_of_report(at), truth(true));
  else if (strcmp(name, "llvm.assume") == 0)
    add_risk(machine, g_intern_string(name), negation(value_of(machine, LLVMGetOperand(at, 0))));
  else if (!g_str_has_prefix(name, "llvm.dbg.") && strcmp(name, "__asan_handle_no_return") != 0)
    return call_pure(machine, at);
  return NULL;
}

static unsigned size_in_memory(const struct machine *machine, LLVMValueRef value) {
  const unsigned bits = bits_of_type(machine->frame->layout, LLVMTypeOf(value));
  if (bits % 8 != 0)
    give_up("it keeps a value in a part of a byte");
  return why_given_up() ? 0 : bits / 8;
}

void execute(struct machine *machine, LLVMValueRef at) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
  term result = NULL;
  count_step();
  if (opcode == LLVMBr) {
    add_risk(machine, kind_of_report(report_of_check(at)),
             negation(value_of(machine, LLVMGetCondition(at))));
  } else if (opcode == LLVMAlloca) {
    unset(machine, at);
  } else if (opcode == LLVMLoad) {
    if (size_in_memory(machine, at))
      result = read_bytes(machine, at, LLVMGetOperand(at, 0), size_in_memory(machine, at));
  } else if (opcode == LLVMStore) {
    if (size_in_memory(machine, LLVMGetOperand(at, 0)))
      write_bytes(machine, at, LLVMGetOperand(at, 1), value_of(machine, LLVMGetOperand(at, 0)));
  } else {
    result = opcode == LLVMCall ? call(machine, at) : operate(machine, at, opcode);
  }
  if (result)
    machine->variables[variable_of(machine->frame, at)] = result;
}
