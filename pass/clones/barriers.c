/* Announces every write of a clone to the journal. It runs after the optimizer, when most locals
 * are in registers. An instruction that may write and is not understood ends the comparison. */
#include "twin.h"

#include <string.h>

enum { VA_LIST_BYTES = 24 };

struct barriers {
  struct ir *ir;
  LLVMValueRef state;
  GHashTable *local_parameters;
};

static bool has_any_prefix(const char *name, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(name, *prefixes))
      return true;
  return false;
}

static bool is_private_memory(LLVMValueRef pointer) {
  LLVMValueRef object = bridge_underlying_object(pointer);
  static const char *const counters[] = {"__llvm_gcov",     "__prof",           "__sancov",
                                         "twincall.probes", "__twincall_turns", NULL};
  return LLVMIsAAllocaInst(object) ||
         (LLVMIsAGlobalVariable(object) && has_any_prefix(ir_name(object), counters));
}

static LLVMValueRef all_ones(const struct ir *ir, uint64_t size) {
  return LLVMConstAllOnes(size <= sizeof(uint64_t) ? LLVMIntTypeInContext(ir->context, 8 * size)
                                                   : LLVMVectorType(ir->i8, size));
}

/* abi.h shows the same in C. */
static void build_inline_barrier(const struct barriers *barriers, LLVMValueRef pointer,
                                 uint64_t size, LLVMValueRef write) {
  struct ir *ir = barriers->ir;
  LLVMBuilderRef b = ir->builder;
  const unsigned slot_bits = __builtin_ctz(sizeof(struct tc_slot));
  /* A field's offset then costs no instruction and no register of its own. */
  int64_t offset = 0;
  LLVMValueRef object = bridge_strip_offset(pointer, ir->module, &offset);
  /* Otherwise each step of the arithmetic below becomes an induction variable of its own. */
  LLVMValueRef base = LLVMBuildFreeze(b, LLVMBuildPtrToInt(b, object, ir->i64, ""), "");
  LLVMValueRef address = LLVMBuildAdd(b, base, ir_number(ir, offset), "");
  LLVMValueRef position =
      LLVMBuildAnd(b, LLVMBuildLShr(b, address, ir_number(ir, TC_LINE_BITS - slot_bits), ""),
                   ir_number(ir, (TC_SLOTS - 1) * sizeof(struct tc_slot)), "");
  LLVMValueRef slot = LLVMBuildGEP2(b, ir->i8, barriers->state, &position, 1, "");
  LLVMValueRef last = LLVMBuildAdd(b, base, ir_number(ir, offset + size - 1), "");
  LLVMValueRef line = LLVMBuildLShr(b, last, ir_number(ir, TC_LINE_BITS), "");
  LLVMValueRef held =
      load_state(ir, slot, ir->i64, offsetof(struct tc_inline_state, slots[0].line));

  LLVMValueRef hit;
  LLVMValueRef miss =
      bridge_insert_if_else(LLVMBuildICmp(b, LLVMIntNE, held, line, ""), write, &hit);
  ir_position_before(ir, hit);
  LLVMValueRef distance =
      load_state(ir, slot, ir->i64, offsetof(struct tc_inline_state, slots[0].to_marks));
  LLVMValueRef marks = ir_build_offset(
      ir, LLVMBuildIntToPtr(b, LLVMBuildAdd(b, base, distance, ""), ir->pointer, ""), offset);
  LLVMValueRef store = LLVMBuildStore(b, all_ones(ir, size), marks);
  LLVMSetAlignment(store, 1);
  hide_from_sanitizers(ir, store);

  ir_position_before(ir, miss);
  LLVMValueRef place = ir_build_offset(ir, LLVMBuildIntToPtr(b, base, ir->pointer, ""), offset);
  keep_registers(IR_HOOK(ir, "__twincall_store", ir->nothing, place, ir_number(ir, size)));
}

static void guard_bytes(const struct barriers *barriers, LLVMValueRef pointer, LLVMValueRef size,
                        LLVMValueRef write) {
  struct ir *ir = barriers->ir;
  if (is_private_memory(pointer) || points_at_local(pointer, barriers->local_parameters))
    return;
  ir_position_before(ir, write);
  if (LLVMTypeOf(pointer) != ir->pointer) {
    ir_build_caveat(ir, TC_STOPS_CALL, "writes to another address space");
  } else if (LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) <= TC_LINE / 2) {
    if (!LLVMIsNull(size))
      build_inline_barrier(barriers, pointer, LLVMConstIntGetZExtValue(size), write);
  } else {
    IR_HOOK(ir, "__twincall_store_range", ir->nothing, pointer,
            LLVMBuildZExt(ir->builder, size, ir->i64, ""));
  }
}

static uint64_t size_of(const struct ir *ir, LLVMTypeRef type) {
  return LLVMStoreSizeOfType(ir->layout, type);
}

static void guard_value(const struct barriers *barriers, LLVMValueRef write, unsigned pointer,
                        unsigned value) {
  uint64_t size = size_of(barriers->ir, LLVMTypeOf(LLVMGetOperand(write, value)));
  guard_bytes(barriers, LLVMGetOperand(write, pointer), ir_number(barriers->ir, size), write);
}

/* A mask is a vector of bits, or on x86 a vector of numbers whose signs count. */
static LLVMValueRef build_lane_bits(struct ir *ir, LLVMValueRef mask) {
  LLVMTypeRef type = LLVMTypeOf(mask);
  if (LLVMGetIntTypeWidth(LLVMGetElementType(type)) > 1)
    mask = LLVMBuildICmp(ir->builder, LLVMIntSLT, mask, LLVMConstNull(type), "");
  LLVMTypeRef bits = LLVMIntTypeInContext(ir->context, LLVMGetVectorSize(type));
  return LLVMBuildZExt(ir->builder, LLVMBuildBitCast(ir->builder, mask, bits, ""), ir->i64, "");
}

static bool guard_lanes(struct ir *ir, LLVMValueRef call, unsigned pointer_index,
                        unsigned value_index, unsigned mask_index) {
  LLVMValueRef pointer = LLVMGetOperand(call, pointer_index);
  LLVMTypeRef vector = LLVMTypeOf(LLVMGetOperand(call, value_index));
  if (LLVMGetVectorSize(vector) > 64)
    return false;
  ir_position_before(ir, call);
  LLVMValueRef lane_size = ir_number(ir, size_of(ir, LLVMGetElementType(vector)));
  LLVMValueRef lanes = build_lane_bits(ir, LLVMGetOperand(call, mask_index));
  if (LLVMTypeOf(pointer) == ir->pointer) {
    IR_HOOK(ir, "__twincall_store_lanes", ir->nothing, pointer, lane_size, lanes);
    return true;
  }
  for (unsigned i = 0; i < LLVMGetVectorSize(vector); i++) {
    LLVMValueRef lane = LLVMBuildLShr(ir->builder, lanes, ir_number(ir, i), "");
    IR_HOOK(ir, "__twincall_store_lanes", ir->nothing,
            LLVMBuildExtractElement(ir->builder, pointer, ir_number(ir, i), ""), lane_size,
            LLVMBuildAnd(ir->builder, lane, ir_number(ir, 1), ""));
  }
  return true;
}

/* LLVM says that these may write, to keep them in place. */
static bool leaves_memory_alone(const char *name) {
  static const char *const prefixes[] = {"llvm.lifetime.",
                                         "llvm.invariant.",
                                         "llvm.assume",
                                         "llvm.experimental.noalias",
                                         "llvm.stacksave",
                                         "llvm.stackrestore",
                                         "llvm.va_end",
                                         "llvm.prefetch",
                                         "llvm.trap",
                                         "llvm.debugtrap",
                                         "llvm.ubsantrap",
                                         "llvm.sideeffect",
                                         "llvm.var.annotation",
                                         "llvm.ptr.annotation",
                                         "llvm.annotation",
                                         "llvm.instrprof",
                                         "llvm.experimental.constrained.",
                                         "llvm.x86.sse2.pause",
                                         "llvm.x86.avx.vzero",
                                         "llvm.pseudoprobe",
                                         "llvm.fake.use",
                                         "llvm.allow.",
                                         "llvm.get.rounding",
                                         NULL};
  return has_any_prefix(name, prefixes);
}

static bool guard_intrinsic(const struct barriers *barriers, LLVMValueRef call, const char *name) {
  static const char *const x86_masked[] = {"llvm.x86.avx.maskstore", "llvm.x86.avx2.maskstore",
                                           NULL};
  struct ir *ir = barriers->ir;
  if (LLVMIsAMemIntrinsic(call))
    guard_bytes(barriers, LLVMGetOperand(call, 0), LLVMGetOperand(call, 2), call);
  else if (g_str_has_prefix(name, "llvm.va_start") || g_str_has_prefix(name, "llvm.va_copy"))
    guard_bytes(barriers, LLVMGetOperand(call, 0), ir_number(ir, VA_LIST_BYTES), call);
  else if (g_str_has_prefix(name, "llvm.masked.store") ||
           g_str_has_prefix(name, "llvm.masked.scatter"))
    return guard_lanes(ir, call, 1, 0, LLVMGetNumArgOperands(call) - 1);
  else if (has_any_prefix(name, x86_masked))
    return guard_lanes(ir, call, 0, 2, 1);
  else
    return leaves_memory_alone(name);
  return true;
}

/* calls.c has routed what the source calls, so anything else here is the optimizer's invention. */
static bool is_known_callee(LLVMValueRef call, const char *name) {
  enum libc_kind kind = libc_kind_of(name);
  return !*name || !LLVMIsDeclaration(LLVMGetCalledValue(call)) || kind == LIBC_PURE ||
         kind == LIBC_READER || strstr(name, "twincall") || strstr(name, "setjmp") ||
         g_str_has_prefix(name, "__ubsan_handle_") || g_str_has_prefix(name, "__cyg_profile") ||
         g_str_has_prefix(name, "__sanitizer_cov") || g_str_has_prefix(name, "__asan_") ||
         name[0] == '\1';
}

static void guard_call(const struct barriers *barriers, LLVMValueRef call) {
  const char *name = ir_callee_name(call);
  bool understood = g_str_has_prefix(name, "llvm.") ? guard_intrinsic(barriers, call, name)
                                                    : is_known_callee(call, name);
  if (!understood) {
    g_autofree char *reason = g_strdup_printf("uses %s, whose effects twincall cannot see", name);
    ir_position_before(barriers->ir, call);
    ir_build_caveat(barriers->ir, TC_STOPS_CALL, reason);
  }
}

static void announce_synchronisation(struct ir *ir, LLVMValueRef access, LLVMValueRef pointer) {
  if (pointer && is_private_memory(pointer))
    return;
  LLVMValueRef flag = LLVMGetNamedGlobal(ir->module, "__libc_single_threaded");
  flag = flag ? flag : LLVMAddGlobal(ir->module, ir->i8, "__libc_single_threaded");
  ir_position_before(ir, access);
  LLVMValueRef has_threads = LLVMBuildIsNull(ir->builder, load_state(ir, flag, ir->i8, 0), "");
  ir_position_before(ir, bridge_insert_if(has_threads, access));
  ir_call_hook(ir, "__twincall_atomic", ir->nothing, NULL, 0);
}

/* Older code synchronises through volatile variables. */
static bool synchronises(LLVMValueRef access) {
  return LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic;
}

static void guard_instruction(const struct barriers *barriers, LLVMValueRef instruction) {
  struct ir *ir = barriers->ir;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad:
    if (synchronises(instruction))
      announce_synchronisation(ir, instruction, LLVMGetOperand(instruction, 0));
    break;
  case LLVMStore:
    if (synchronises(instruction))
      announce_synchronisation(ir, instruction, LLVMGetOperand(instruction, 1));
    guard_value(barriers, instruction, 1, 0);
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    announce_synchronisation(ir, instruction, LLVMGetOperand(instruction, 0));
    guard_value(barriers, instruction, 0, 1);
    break;
  case LLVMFence:
    announce_synchronisation(ir, instruction, NULL);
    break;
  case LLVMVAArg:
    guard_bytes(barriers, LLVMGetOperand(instruction, 0), ir_number(ir, VA_LIST_BYTES),
                instruction);
    break;
  case LLVMCall:
  case LLVMInvoke:
  case LLVMCallBr:
    guard_call(barriers, instruction);
    break;
  default:
    ir_position_before(ir, instruction);
    ir_build_caveat(ir, TC_STOPS_CALL, "uses an instruction whose effects twincall cannot see");
  }
}

void add_barriers(struct ir *ir, const GPtrArray *instructions, LLVMValueRef state,
                  GHashTable *local_parameters) {
  const struct barriers barriers = {ir, state, local_parameters};
  FOR_EACH (LLVMValueRef, instruction, instructions)
    if (bridge_may_write(instruction))
      guard_instruction(&barriers, instruction);
}
