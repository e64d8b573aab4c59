/* What instructions compute. Integers wrap, and where that is undefined it is also a risk. Floating
 * point is not interpreted: only the same operation on the same bits gives the same result. */
#include "segment.h"

#include <string.h>

void add_risk(struct machine *machine, const char *kind, term fails) {
  const struct risk risk = {.kind = kind, .when = machine->path, .what = fails};
  if (machine->risks && fails != truth(false))
    g_array_append_val(machine->risks, risk);
}

static term operand(struct machine *machine, LLVMValueRef user, unsigned index) {
  return value_of(machine, LLVMGetOperand(user, index));
}

static unsigned bits_of(const struct machine *machine, LLVMValueRef value) {
  return bits_of_type(machine->frame->layout, LLVMTypeOf(value));
}

static term from_bits(term value) {
  return width_of(value) == 1 ? equal(value, number(1, 1)) : value;
}

static term not_known(const struct machine *machine, LLVMValueRef instruction) {
  give_up("it has an operation that the prover does not know");
  return unknown_of_type(machine->frame->layout, LLVMTypeOf(instruction));
}

static term sign_bit(unsigned width) {
  return compute(Z3_mk_bvshl, number(1, width), number(width - 1, width));
}

static term arithmetic(LLVMOpcode opcode, term a, term b) {
  return opcode == LLVMAdd   ? sum(a, b)
         : opcode == LLVMSub ? difference(a, b)
                             : compute(Z3_mk_bvmul, a, b);
}

/* Spares the solver a product of twice the width. */
static term product_overflows(term value, uint64_t factor, bool is_signed) {
  const unsigned width = width_of(value);
  const uint64_t most = UINT64_MAX >> (64 - width + is_signed);
  term is_above = below(number(most / factor, width), value, is_signed);
  return is_signed ? either(is_above, below(value, number(-((most + 1) / factor), width), true))
                   : is_above;
}

static term overflows(LLVMOpcode opcode, term a, term b, bool is_signed) {
  const unsigned width = width_of(a);
  uint64_t factor;
  if (opcode == LLVMMul && width <= 64 && (is_number(b, &factor) || is_number(a, &factor)) &&
      factor >> (width - 1) == 0)
    return factor <= 1 ? truth(false)
                       : product_overflows(is_number(b, NULL) ? a : b, factor, is_signed);
  const unsigned wide = opcode == LLVMMul ? 2 * width : width + 1;
  return negation(
      equal(arithmetic(opcode, resized(a, wide, is_signed), resized(b, wide, is_signed)),
            resized(arithmetic(opcode, a, b), wide, is_signed)));
}

static term add_or_multiply(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode, term a,
                            term b) {
  if (LLVMIsAInstruction(at) && LLVMGetNSW(at))
    add_risk(machine, OVERFLOW_RISK, overflows(opcode, a, b, true));
  if (LLVMIsAInstruction(at) && LLVMGetNUW(at))
    add_risk(machine, OVERFLOW_RISK, overflows(opcode, a, b, false));
  return arithmetic(opcode, a, b);
}

static term divide(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode, term a, term b) {
  const unsigned width = width_of(a);
  const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
  term zero = number(0, width);
  term traps = equal(b, zero);
  if (is_signed)
    traps = either(traps,
                   both(equal(a, sign_bit(width)), equal(b, difference(zero, number(1, width)))));
  add_risk(machine, g_intern_static_string("division"), traps);
  term rest = compute(is_signed ? Z3_mk_bvsrem : Z3_mk_bvurem, a, b);
  if (opcode == LLVMSRem || opcode == LLVMURem)
    return rest;
  if (LLVMGetExact(at))
    add_risk(machine, g_intern_static_string("inexact"), negation(equal(rest, zero)));
  return compute(is_signed ? Z3_mk_bvsdiv : Z3_mk_bvudiv, a, b);
}

/* What a shift by the width or more gives depends on the compiler. */
static term shift(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode, term a, term b) {
  const unsigned width = width_of(a);
  term fits = below(b, number(width, width), false);
  const char *name = opcode == LLVMShl ? "shl" : opcode == LLVMLShr ? "lshr" : "ashr";
  if (bridge_optional_flags(at))
    return not_known(machine, at);
  add_risk(machine, OVERFLOW_RISK, negation(fits));
  return choose(fits,
                compute(opcode == LLVMShl    ? Z3_mk_bvshl
                        : opcode == LLVMLShr ? Z3_mk_bvlshr
                                             : Z3_mk_bvashr,
                        a, b),
                uninterpreted(name, (term[]){a, b}, 2, width));
}

static term combine_bits(LLVMOpcode opcode, term a, term b) {
  if (is_condition(a))
    return opcode == LLVMAnd ? both(a, b) : opcode == LLVMOr ? either(a, b) : negation(equal(a, b));
  return compute(opcode == LLVMAnd  ? Z3_mk_bvand
                 : opcode == LLVMOr ? Z3_mk_bvor
                                    : Z3_mk_bvxor,
                 a, b);
}

static term compare_integers(LLVMIntPredicate predicate, term a, term b) {
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
    return predicate == LLVMIntEQ ? equal(a, b) : negation(equal(a, b));
  a = as_bits(a);
  b = as_bits(b);
  const bool is_signed = predicate >= LLVMIntSGT;
  switch (predicate) {
  case LLVMIntULT:
  case LLVMIntSLT:
    return below(a, b, is_signed);
  case LLVMIntUGT:
  case LLVMIntSGT:
    return below(b, a, is_signed);
  case LLVMIntUGE:
  case LLVMIntSGE:
    return negation(below(a, b, is_signed));
  default:
    return negation(below(b, a, is_signed));
  }
}

/* The name holds the types and the flags of fast math, which allow other results. */
static char *name_of_operation(LLVMValueRef at, const char *name) {
  return g_strdup_printf(
      "%s %d %d %d %u", name, LLVMGetInstructionOpcode(at), LLVMGetTypeKind(LLVMTypeOf(at)),
      LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(at, 0))), bridge_optional_flags(at));
}

/* Just one of four things holds of two floats. A predicate has a bit for each, in this order. */
static term compare_floats(struct machine *machine, LLVMValueRef at) {
  enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 8 };
  if (bridge_optional_flags(at))
    return not_known(machine, at);
  term a = operand(machine, at, 0);
  term b = operand(machine, at, 1);
  const unsigned holds = LLVMGetFCmpPredicate(at);
  const bool is_mirrored = precedes(b, a);
  const term sorted[] = {is_mirrored ? b : a, is_mirrored ? a : b};
  g_autofree char *name = name_of_operation(at, "order");
  term order = uninterpreted(name, sorted, 2, 2);
  const unsigned outcomes[] = {UNORDERED, EQUAL, is_mirrored ? GREATER : LESS};
  term result = truth(holds & (is_mirrored ? LESS : GREATER));
  for (unsigned i = 0; i < G_N_ELEMENTS(outcomes); i++)
    result = decide_by(equal(order, number(i, 2)), truth(holds & outcomes[i]), result);
  return result;
}

static term leave_uninterpreted(struct machine *machine, LLVMValueRef at, const char *callee,
                                unsigned count) {
  g_autofree term *operands = g_new(term, count + 1);
  for (unsigned i = 0; i < count; i++)
    operands[i] = operand(machine, at, i);
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
  if ((opcode == LLVMFAdd || opcode == LLVMFMul) && count == 2 &&
      precedes(operands[1], operands[0])) {
    term first = operands[1];
    operands[1] = operands[0];
    operands[0] = first;
  }
  g_autofree char *name = name_of_operation(at, callee);
  return from_bits(uninterpreted(name, operands, count, bits_of(machine, at)));
}

static term address_of_element(struct machine *machine, LLVMValueRef at) {
  LLVMTargetDataRef layout = machine->frame->layout;
  LLVMTypeRef type = LLVMGetGEPSourceElementType(at);
  term address = operand(machine, at, 0);
  for (int i = 1; i < LLVMGetNumOperands(at); i++) {
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      const unsigned field = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(at, i));
      address = offset_by(address, LLVMOffsetOfElement(layout, type, field));
      type = LLVMStructGetTypeAtIndex(type, field);
      continue;
    }
    type = i > 1 ? LLVMGetElementType(type) : type;
    address =
        sum(address, compute(Z3_mk_bvmul, resized(operand(machine, at, i), ADDRESS_BITS, true),
                             number(LLVMABISizeOfType(layout, type), ADDRESS_BITS)));
  }
  return address;
}

static unsigned lowest_bit_of_member(const struct machine *machine, LLVMValueRef at) {
  LLVMTargetDataRef layout = machine->frame->layout;
  LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(at, 0));
  uint64_t offset = 0;
  for (unsigned i = 0; i < LLVMGetNumIndices(at); i++) {
    const unsigned index = LLVMGetIndices(at)[i];
    const bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    offset += is_struct ? LLVMOffsetOfElement(layout, type, index)
                        : index * LLVMABISizeOfType(layout, LLVMGetElementType(type));
    type = is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
  }
  return (unsigned)offset * 8;
}

static term operate_on_two(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode) {
  term a = operand(machine, at, 0);
  term b = operand(machine, at, 1);
  if (opcode == LLVMICmp)
    return compare_integers(LLVMGetICmpPredicate(at), a, b);
  if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
    return combine_bits(opcode, a, b);
  if (is_condition(a))
    return not_known(machine, at);
  if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul)
    return add_or_multiply(machine, at, opcode, a, b);
  return opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr
             ? shift(machine, at, opcode, a, b)
             : divide(machine, at, opcode, a, b);
}

/* Also makes sure that each operand has a term of the sort that its type asks for. */
static bool has_scalars_only(struct machine *machine, LLVMValueRef at, unsigned operands) {
  bool has_vector = LLVMGetTypeKind(LLVMTypeOf(at)) == LLVMVectorTypeKind;
  bits_of(machine, at);
  for (unsigned i = 0; i < operands; i++) {
    has_vector |= LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(at, i))) == LLVMVectorTypeKind;
    operand(machine, at, i);
  }
  return !has_vector && !why_given_up();
}

term operate(struct machine *machine, LLVMValueRef at, LLVMOpcode opcode) {
  if (!has_scalars_only(machine, at, LLVMGetNumOperands(at)))
    return not_known(machine, at);
  switch (opcode) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMAnd:
  case LLVMOr:
  case LLVMXor:
  case LLVMICmp:
    return operate_on_two(machine, at, opcode);
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMPtrToInt:
  case LLVMIntToPtr:
  case LLVMBitCast:
    return from_bits(resized(operand(machine, at, 0), bits_of(machine, at), opcode == LLVMSExt));
  case LLVMSelect:
    return choose(operand(machine, at, 0), operand(machine, at, 1), operand(machine, at, 2));
  case LLVMGetElementPtr:
    return address_of_element(machine, at);
  case LLVMExtractValue:
    return from_bits(slice(as_bits(operand(machine, at, 0)), lowest_bit_of_member(machine, at),
                           bits_of(machine, at)));
  case LLVMInsertValue:
    return with_slice(as_bits(operand(machine, at, 0)), lowest_bit_of_member(machine, at),
                      as_bits(operand(machine, at, 1)));
  case LLVMFCmp:
    return compare_floats(machine, at);
  case LLVMFNeg:
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFRem:
  case LLVMFPTrunc:
  case LLVMFPExt:
  case LLVMFPToUI:
  case LLVMFPToSI:
  case LLVMUIToFP:
  case LLVMSIToFP:
    return leave_uninterpreted(machine, at, "float", LLVMGetNumOperands(at));
  default:
    return not_known(machine, at);
  }
}

/* `name` is like "sadd.with.overflow.i32". */
static term with_overflow(struct machine *machine, LLVMValueRef call, const char *name) {
  const LLVMOpcode opcode = name[1] == 'a' ? LLVMAdd : name[1] == 's' ? LLVMSub : LLVMMul;
  term a = as_bits(operand(machine, call, 0));
  term b = as_bits(operand(machine, call, 1));
  const unsigned flag = (unsigned)LLVMOffsetOfElement(machine->frame->layout, LLVMTypeOf(call), 1);
  return joined(
      resized(overflows(opcode, a, b, name[0] == 's'), bits_of(machine, call) - flag * 8, false),
      resized(arithmetic(opcode, a, b), flag * 8, false));
}

static term count_bits(term value, const char *name) {
  const unsigned width = width_of(value);
  const bool counts_ones = g_str_has_prefix(name, "ctpop.");
  term count = number(counts_ones ? 0 : width, width);
  for (unsigned zeros = width; zeros-- > 0;) {
    term bit = slice(value, g_str_has_prefix(name, "ctlz.") ? width - 1 - zeros : zeros, 1);
    count = counts_ones ? sum(count, resized(bit, width, false))
                        : choose(from_bits(bit), number(zeros, width), count);
  }
  return count;
}

static term with_bytes_swapped(term value) {
  term swapped = slice(value, 0, 8);
  for (unsigned lowest = 8; lowest < width_of(value); lowest += 8)
    swapped = joined(swapped, slice(value, lowest, 8));
  return swapped;
}

static term funnel_shift(term high, term low, term count, bool is_left) {
  const unsigned width = width_of(high);
  count = resized(compute(Z3_mk_bvurem, count, number(width, width)), 2 * width, false);
  return slice(compute(is_left ? Z3_mk_bvshl : Z3_mk_bvlshr, joined(high, low), count),
               is_left ? width : 0, width);
}

/* The second operand of the call says whether `fails` is undefined. */
static term unless_undefined(struct machine *machine, LLVMValueRef call, term fails, term result) {
  fails = both(operand(machine, call, 1), fails);
  add_risk(machine, OVERFLOW_RISK, fails);
  return choose(fails, leave_uninterpreted(machine, call, ir_callee_name(call), 2), result);
}

static term call_integer_intrinsic(struct machine *machine, LLVMValueRef call, const char *name) {
  term a = operand(machine, call, 0);
  const unsigned width = width_of(a);
  term zero = number(0, width);
  if (g_str_has_prefix(name, "bswap."))
    return with_bytes_swapped(a);
  if (g_str_has_prefix(name, "ctpop."))
    return count_bits(a, name);
  if (g_str_has_prefix(name, "ctlz.") || g_str_has_prefix(name, "cttz."))
    return unless_undefined(machine, call, equal(a, zero), count_bits(a, name));
  if (g_str_has_prefix(name, "abs."))
    return unless_undefined(machine, call, equal(a, sign_bit(width)),
                            choose(below(a, zero, true), difference(zero, a), a));
  if (g_str_has_prefix(name, "fshl.") || g_str_has_prefix(name, "fshr."))
    return funnel_shift(a, operand(machine, call, 1), operand(machine, call, 2),
                        g_str_has_prefix(name, "fshl."));
  return not_known(machine, call);
}

static bool is_float(LLVMValueRef value) {
  const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
  return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMX86_FP80TypeKind;
}

term call_pure(struct machine *machine, LLVMValueRef call) {
  const unsigned count = LLVMGetNumArgOperands(call);
  const char *name = ir_callee_name(call);
  if (!has_scalars_only(machine, call, count))
    return not_known(machine, call);
  if (!LLVMIsAIntrinsicInst(call) || (count > 0 && is_float(LLVMGetOperand(call, 0))))
    return leave_uninterpreted(machine, call, name, count);
  name += strlen("llvm.");
  if (g_str_has_prefix(name, "expect.") || g_str_has_prefix(name, "threadlocal.address."))
    return operand(machine, call, 0);
  if (strstr(name, ".with.overflow."))
    return with_overflow(machine, call, name);
  return count > 0 && !is_condition(operand(machine, call, 0))
             ? call_integer_intrinsic(machine, call, name)
             : not_known(machine, call);
}
