#include "promises.h"

#include "check.h"
#include "safeguards.h"

#include <string.h>

static bool has_gained(const struct symbol *new, LLVMAttributeIndex index, const char *name) {
  return ir_has_attribute(new->value, index, name) &&
         !ir_has_attribute(new->counterpart->value, index, name);
}

static bool can_return(LLVMValueRef function) {
  FOR_EACH_BLOCK (block, function)
    if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)) &&
        (block == LLVMGetEntryBasicBlock(function) ||
         LLVMGetFirstUse(LLVMBasicBlockAsValue(block))))
      return true;
  return false;
}

static bool tests_nonnull_parameter(const struct symbol *new) {
  const unsigned count = MIN(LLVMCountParams(new->value), LLVMCountParams(new->counterpart->value));
  for (unsigned i = 0; i < count; i++)
    if (has_gained(new, i + 1, "nonnull") &&
        uses_of_value(new->unit, LLVMGetParam(new->value, i)) & TC_TESTED_FOR_NULL)
      return true;
  return false;
}

/* The memory access that a function is allowed: none if const, reads if pure, else writes too. */
enum access { NO_ACCESS, READS, WRITES };

static enum access promised_access(LLVMValueRef function) {
  static const char name[] = "memory";
  const uint64_t reading_anywhere = 0x5555555555555555; /* two bits for each kind of memory */
  LLVMAttributeRef memory = LLVMGetEnumAttributeAtIndex(
      function, LLVMAttributeFunctionIndex, LLVMGetEnumAttributeKindForName(name, strlen(name)));
  const uint64_t effects = memory ? LLVMGetEnumAttributeValue(memory) : UINT64_MAX;
  return effects & ~reading_anywhere ? WRITES : effects ? READS : NO_ACCESS;
}

static enum access access_of(const struct symbol *function, LLVMValueRef at,
                             bool follows_pointers) {
  if (is_sanitizer_check(at) || !(LLVMIsALoadInst(at) || LLVMIsAStoreInst(at)))
    return NO_ACCESS;
  LLVMValueRef object = bridge_underlying_object(LLVMGetOperand(at, LLVMIsAStoreInst(at) != NULL));
  const struct symbol *named = g_hash_table_lookup(function->unit->by_value, object);
  const bool is_shared =
      LLVMIsAGlobalValue(object)
          ? named && !(named->definition ? named->definition : named)->is_constant
          : follows_pointers && !LLVMIsAAllocaInst(object);
  return !is_shared ? NO_ACCESS : LLVMIsAStoreInst(at) ? WRITES : READS;
}

static unsigned count_pointers(LLVMValueRef function) {
  unsigned count = 0;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    count += LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, i))) == LLVMPointerTypeKind;
  return count;
}

static bool forbids_overlap(const struct symbol *new) {
  const unsigned count = MIN(LLVMCountParams(new->value), LLVMCountParams(new->counterpart->value));
  for (unsigned i = 1; !new->is_local &&count_pointers(new->value) > 1 && i <= count; i++)
    if (has_gained(new, i, "noalias") && !ir_has_attribute(new->value, i, "sret"))
      return true;
  return false;
}

/* Whether the function became const or pure but accesses memory that this forbids. In its callees
 * only globals count, since their pointers may lead to a caller's locals. */
static bool exceeds_promised_access(struct symbol *new) {
  const enum access promised = promised_access(new->value);
  if (promised >= promised_access(new->counterpart->value))
    return false;
  g_autoptr(GHashTable) reach = reach_of(new);
  FOR_EACH_SYMBOL (function, reach) {
    if (!function->is_function)
      continue;
    g_autoptr(GPtrArray) instructions = ir_instructions(function->value);
    FOR_EACH (LLVMValueRef, at, instructions)
      if (access_of(function, at, function == new && count_pointers(new->value) > 0) > promised)
        return true;
  }
  return false;
}

static bool is_less_aligned(const struct symbol *new) {
  LLVMValueRef old = new->counterpart->value;
  return LLVMGetAlignment(new->value) < LLVMGetAlignment(old) &&
         LLVMGlobalGetValueType(new->value) == LLVMGlobalGetValueType(old);
}

const char *find_broken_promise(struct symbol *new_symbol) {
  const struct symbol *old = new_symbol->counterpart;
  if (old->is_replaceable && !new_symbol->is_replaceable)
    return "is no longer weak, so a program that has its own no longer links";
  if (old->is_thread_local != new_symbol->is_thread_local)
    return old->is_thread_local ? "is no longer thread-local, which only several threads can show"
                                : "is now thread-local, which only several threads can show";
  if (!new_symbol->is_function)
    return is_less_aligned(new_symbol) ? "is less strictly aligned, which no call shows" : NULL;
  if (has_gained(new_symbol, LLVMAttributeFunctionIndex, "noreturn") &&
      can_return(new_symbol->value))
    return "is now declared not to return, but has a way to";
  if (tests_nonnull_parameter(new_symbol))
    return "tests for NULL a parameter that is now nonnull, and a compiler may drop that test";
  const char *loss = find_lost_safeguard(new_symbol);
  if (loss)
    return loss;
  if (forbids_overlap(new_symbol))
    return "has a parameter that is now restrict, so callers may no longer pass memory that "
           "overlaps";
  return exceeds_promised_access(new_symbol)
             ? "is now declared const or pure, but uses memory that this forbids, and a compiler "
               "may drop calls of it"
             : NULL;
}
